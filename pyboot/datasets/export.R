# Write every data set that pyboot ships to files/<package>/<name>.json.
# Run from the top of the repository: Rscript pyboot/datasets/export.R
# Needs jsonlite and the packages named below.

sets <- list(
  AER = c("Grunfeld", "Journals"),
  boot = data(package = "boot")$results[, "Item"],
  datasets = c("airquality", "cars", "faithful", "iris", "longley", "lynx", "mtcars", "sleep",
               "ToothGrowth"),
  MASS = c("galaxies", "geyser", "shoes"),
  plm = "Grunfeld",
  reshape2 = "tips"
)

json_array <- function(cells) paste0("[", paste(cells, collapse = ","), "]")
json_text <- function(x) as.character(jsonlite::toJSON(as.character(x)))
json_object <- function(fields, gap = "")
  paste0("{", gap, paste0('"', names(fields), '": ', fields, collapse = paste0(",", gap)), gap, "}")

# The fewest digits that read back as the same double. R's own parser does not always round to
# the nearest, so jsonlite's, which does as Python's, is the judge.
json_numbers <- function(x) {
  x <- as.double(x)
  cells <- ifelse(is.na(x), "null", sprintf("%.15g", x))
  for (digits in 16:17) {
    inexact <- which(jsonlite::fromJSON(json_array(cells)) != x)
    cells[inexact] <- sprintf("%.*g", digits, x[inexact])
  }
  stopifnot(identical(as.double(jsonlite::fromJSON(json_array(cells))), x))
  json_array(cells)
}

encode <- function(x) {
  if (is.data.frame(x)) return(encode_table(x))
  json_object(
    if (is.factor(x))
      c(type = '"factor"', levels = json_text(levels(x)), codes = json_numbers(unclass(x) - 1))
    else if (is.character(x))
      c(type = '"text"', values = json_text(x))
    else
      c(type = if (is.integer(x) && !anyNA(x)) '"integer"' else '"double"',
        shape = if (is.matrix(x)) json_numbers(dim(x)), values = json_numbers(x))
  )
}

encode_table <- function(x) {
  stopifnot(!any(vapply(x, is.ordered, NA)))
  has_labels <- !identical(rownames(x), as.character(seq_len(nrow(x))))
  json_object(c(type = '"table"', rows = if (has_labels) json_text(rownames(x)),
                columns = json_object(vapply(x, encode, ""), "\n")), "\n")
}

encode_set <- function(x) {
  if (inherits(x, "boot")) {
    fields <- list(t0 = x$t0, t = x$t, data = x$data)
    return(json_object(c(type = '"list"', fields = json_object(vapply(fields, encode, ""), "\n"))))
  }
  encode(if (is.list(x) || !is.null(colnames(x))) as.data.frame(x) else x)
}

for (package in names(sets)) {
  folder <- file.path("pyboot", "datasets", "files", package)
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  for (name in sets[[package]]) {
    data(list = name, package = package, envir = loaded <- new.env())
    writeLines(encode_set(loaded[[name]]), file.path(folder, paste0(name, ".json")))
  }
}
