# R's half of the bridge. Only plain lists and atomic vectors cross to Python: a value travels as
# list(kind, data, attributes), and what has no Python form travels boxed in a list.

pack <- function(x) {
  if (is.null(x)) return(list("NULL", list(), list()))
  if (is.function(x)) return(list("function", list(x), list()))
  if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
  kind <- typeof(x)
  if (isS4(x) || !kind %in% c("logical", "integer", "double", "character", "list"))
    return(list("opaque", list(x), list()))
  kept <- as.list(attributes(x))
  if (is.data.frame(x) && .row_names_info(x) <= 0L) kept$row.names <- .row_names_info(x, 0L)
  attributes(x) <- NULL
  list(kind, switch(kind, list = lapply(x, pack), character = as_utf8(x), x), pack_named(kept))
}

as_utf8 <- function(x) iconv(enc2utf8(x), "UTF-8", "UTF-8", sub = "byte")

pack_named <- function(values) {
  unname(Map(function(name, x) list(name, pack(x)), as.character(names(values)), values))
}

unpack <- function(tree) {
  kind <- tree[[1]]
  if (kind == "NULL") return(NULL)
  if (kind %in% c("function", "opaque")) return(tree[[2]][[1]])
  if (kind == "call") {  # f(a = a, b = b), from the names
    words <- tree[[2]]
    return(as.call(stats::setNames(lapply(words, as.name), c("", words[-1]))))
  }
  x <- if (kind == "list") lapply(tree[[2]], unpack) else tree[[2]]
  given <- lapply(tree[[3]], function(pair) unpack(pair[[2]]))
  attributes(x) <- stats::setNames(given, vapply(tree[[3]], `[[`, "", 1))
  x
}

pack_boxed <- function(box) pack(box[[1]])
serialized <- function(box) as.integer(serialize(box, NULL))
deserialized <- function(bytes) unserialize(as.raw(bytes))

# Run one of the tasks below. Conditions come back as text, so that none unwinds through Python.
run <- function(task, arguments) {
  outcome <- list(warnings = character(), messages = character())
  keep <- function(field, restart) function(condition) {
    outcome[[field]] <<- c(outcome[[field]], conditionMessage(condition))
    tryInvokeRestart(restart)
  }
  tryCatch(
    outcome$value <- withCallingHandlers(
      do.call(task, unpack(arguments), quote = TRUE),
      warning = keep("warnings", "muffleWarning"),
      message = keep("messages", "muffleMessage")
    ),
    error = function(condition) {
      outcome$error <<- conditionMessage(condition)
      if (inherits(condition, "packageNotFoundError")) outcome$package <<- condition$package
    },
    interrupt = function(condition) outcome$interrupted <<- TRUE
  )
  pack(outcome)
}

get_stream <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

set_stream <- function(state) {
  if (!is.null(state)) return(assign(".Random.seed", state, globalenv()))
  RNGkind("default", "default", "default")
  rm(".Random.seed", envir = globalenv())
}

evaluate <- function(code, variables) {
  parsed <- parse(text = code, keep.source = FALSE, encoding = "UTF-8")
  eval(parsed, list2env(variables, parent = globalenv()))
}

# What the console would show, or the value; with a seed, the generator's state afterwards too.
answer <- function(code, variables, digits, seed, kinds) {
  if (!is.null(seed)) {
    before <- get_stream()
    on.exit(set_stream(before), add = TRUE)
    set_stream(kinds)  # a state that carries pyboot's kinds of generator
    set.seed(seed)
  }
  if (is.null(digits)) {
    value <- evaluate(code, variables)
  } else {
    old <- options(digits = digits, width = 80)
    on.exit(options(old), add = TRUE)
    value <- as.list(utils::capture.output(evaluate(code, variables)))
  }
  list(value, if (!is.null(seed)) get_stream())
}

find_function <- function(package, name, internal) {
  if (is.null(package)) return(get(name, globalenv(), mode = "function"))
  if (internal) utils::getFromNamespace(name, package) else getExportedValue(package, name)
}

# The argument names of a function and of its S3 methods.
argument_names <- function(f, name) {
  scope <- list2env(stats::setNames(list(f), name), parent = globalenv())
  listed <- rownames(attr(suppressWarnings(utils::.S3methods(name, envir = scope)), "info"))
  classes <- substring(listed, nchar(name) + 2)
  found <- lapply(classes, function(x) utils::getS3method(name, x, optional = TRUE, envir = scope))
  signatures <- Filter(is.function, lapply(c(f, unlist(found)), args))
  as.list(unique(unlist(lapply(signatures, function(g) names(formals(g))))))
}

# The call holds symbols, not values, so that R's messages and Call lines stay short.
apply_function <- function(f, name, values, keywords) {
  keywords <- as.character(keywords)
  symbols <- sprintf("arg%d", seq_along(values))
  scope <- list2env(stats::setNames(values, symbols), parent = globalenv())
  assign(name, f, scope)
  eval(as.call(c(as.name(name), stats::setNames(lapply(symbols, as.name), keywords))), scope)
}

# Unpickling copies this environment, and with it callbacks whose Python half is gone.
home <- environment()
options(pyboot.bridge = home)

released <- integer()  # keys of the Python callbacks that R no longer holds

take_released <- function() {
  on.exit(released <<- integer())
  released
}

wrap_callback <- function(enter_python, key) {
  force(enter_python)
  force(key)
  reg.finalizer(environment(), function(scope) released <<- c(released, scope$key))
  function(...) {
    if (!identical(home, getOption("pyboot.bridge")))
      stop("A Python function inside an R function is lost in pickling, as for a worker. ",
           "Pass it as an argument instead.", call. = FALSE)
    outcome <- unpack(enter_python(key, pack(list(...))))
    if (!is.null(outcome$interrupted))  # not an error, which try() would swallow
      signalCondition(structure(list(), class = c("interrupt", "condition")))
    if (!is.null(outcome$error)) stop(outcome$error, call. = FALSE)
    outcome$value
  }
}

describe_boot_call <- function(call) {
  list(
    text = paste(trimws(deparse(call)), collapse = " "),
    weighted = !is.null(call[["weights"]]),
    stratified = !is.null(call[["strata"]]),
    simple = !deparse(call[["simple"]])[1] %in% c("NULL", "FALSE", "F"),
    has_extra_arguments = !all(
      names(call)[-1] %in% c(names(formals(boot::boot)), names(formals(boot::tsboot)))
    )
  )
}

load_data <- function(name, package) {
  if (!is.null(package)) loadNamespace(package)
  listed <- utils::data(package = package)$results[, "Item"]
  objects <- sub(" .*", "", listed)  # an item is "object", or "object (file)"
  if (!name %in% objects) return(list(known = as.list(objects)))
  scope <- new.env()
  file <- sub(".*\\((.*)\\)", "\\1", listed[match(name, objects)])
  utils::data(list = file, package = package, envir = scope)
  list(value = scope[[name]])
}

versions <- function() {
  installed <- utils::installed.packages()
  newest <- !duplicated(rownames(installed))
  list(R = format(getRversion()), home = R.home(), packages = as.list(installed[newest, "Version"]))
}
