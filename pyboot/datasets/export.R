# Write every data set that pyboot ships to files/<package>/<name>.json, and the names of some that
# it does not to files/elsewhere.json.
# Run from the top of the repository: Rscript pyboot/datasets/export.R
# Needs jsonlite and the packages named below.

# R lists a set that shares a file as "name (file)".
listed <- function(package) data(package = package)$results[, "Item"]
set_name <- function(item) sub(" .*", "", item)
file_name <- function(item) sub(".*[(](.*)[)]", "\\1", item)

sets <- list(
  AER = c("Grunfeld", "Journals"),
  boot = listed("boot"),
  bootstrap = listed("bootstrap"),
  datasets = listed("datasets"),
  ISLR = c("Auto", "Carseats", "Default", "Portfolio"),
  MASS = listed("MASS"),
  plm = c("EmplUK", "Grunfeld", "Produc", "Wages"),
  reshape2 = "tips"
)
elsewhere <- c("AER", "carData", "dplyr", "fitdistrplus", "infer", "ISLR", "lmtest", "modelr",
               "plm", "reshape2", "sandwich", "survival")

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
  if (inherits(x, "boot")) return(encode_list(unclass(x)[c("t0", "t", "data")]))
  if (is.numeric(x) && length(x) == 1) return(json_object(c(type = '"number"', value = x)))
  if (is.list(x) && length(unique(lengths(x))) > 1) return(encode_list(x))
  if (inherits(x, "dist")) x <- as.matrix(x)
  if (is.matrix(x) && !is.null(colnames(x)))
    return(encode_table(as.data.frame.matrix(x), rownames(x)))
  if (is.list(x) || is.table(x)) return(encode_table(as.data.frame(x)))
  encode_vector(x)
}

encode_vector <- function(x) json_object(
  if (is.factor(x))
    c(type = '"factor"', ordered = if (is.ordered(x)) "true", levels = json_text(levels(x)),
      codes = json_numbers(ifelse(is.na(x), -1, as.integer(x) - 1)))
  else if (is.character(x))
    c(type = '"text"', values = json_text(x))
  else if (inherits(x, "Date"))
    c(type = '"date"', values = json_text(x))
  else
    c(type = if (is.integer(x) && !anyNA(x)) '"integer"' else '"double"',
      shape = if (is.array(x)) json_numbers(dim(x)),
      names = if (!is.null(names(x))) json_text(names(x)), values = json_numbers(x))
)

row_labels <- function(x) if (!identical(rownames(x), as.character(seq_len(nrow(x))))) rownames(x)

encode_table <- function(x, labels = row_labels(x)) {
  columns <- vapply(x, function(column) encode_vector(unname(column)), "")
  json_object(c(type = '"table"', rows = if (!is.null(labels)) json_text(labels),
                columns = json_object(columns, "\n")), "\n")
}

encode_list <- function(x)
  json_object(c(type = '"list"', fields = json_object(vapply(x, encode, ""), "\n")))

root <- file.path("pyboot", "datasets", "files")
unlink(root, recursive = TRUE)
for (package in names(sets)) {
  dir.create(file.path(root, package), recursive = TRUE)
  items <- sort(sets[[package]], method = "radix")
  # CO2 and co2 would be one file on Windows and macOS, so the second gets a suffix.
  stems <- paste0(set_name(items), ifelse(duplicated(tolower(items)), "-lower", ""))
  for (i in seq_along(items)) {
    data(list = file_name(items[i]), package = package, envir = loaded <- new.env())
    writeLines(encode(loaded[[set_name(items[i])]]),
               file.path(root, package, paste0(stems[i], ".json")), useBytes = TRUE)
  }
}

unshipped <- function(package)
  json_text(sort(setdiff(set_name(listed(package)), sets[[package]]), method = "radix"))
writeLines(json_object(vapply(elsewhere, unshipped, ""), "\n"), file.path(root, "elsewhere.json"))
