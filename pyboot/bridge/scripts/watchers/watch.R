# Runs a script one top-level statement at a time, and writes down what each one did.
# Arguments: the work folder, which holds code.R; the seed; the script's own path; and the lines
# whose errors are expected. The script owns the global environment, so nothing here looks there.
local(envir = new.env(parent = baseenv()), {
  arguments <- commandArgs(trailingOnly = TRUE)
  in_folder <- function(name) file.path(arguments[1], name)
  may_fail <- as.integer(arguments[-(1:3)])
  global <- globalenv()
  jit_level <- compiler::enableJIT(0)  # compiling this file would cost more than running it

  # values.py has the same constants.
  KEPT <- 400L
  PERIOD <- 1009L
  WIDEST <- 12L
  MOST_PARTS <- 80L
  MOST_LABELS <- 2000L
  FIELDS <- c("t0", "t", "coefficients", "estimate", "sd", "loglik", "statistic", "p.value",
              "conf.int", "normal", "basic", "student", "percent", "bca", "par", "value", "hessian",
              "r.squared", "sigma", "deviance", "delta", "minimum", "maximum", "objective", "root")
  GENERATORS <- c("sample", "sample.int", paste0("r", c(
    "beta", "binom", "cauchy", "chisq", "exp", "f", "gamma", "geom", "hyper", "lnorm", "logis",
    "multinom", "nbinom", "norm", "pois", "t", "unif", "weibull")))
  MOST_DRAWS <- 100L  # followed one by one in each statement; after that, a loop runs at full speed
  MOST_SEEDS <- 200L

  # JSON ------------------------------------------------------------------------------------------

  quoted <- function(x) {
    x <- iconv(enc2utf8(as.character(x)), "UTF-8", "UTF-8", sub = "?")
    sprintf('"%s"', gsub("[[:cntrl:]]", " ", gsub('(["\\\\])', "\\\\\\1", x)))
  }
  listed <- function(items) paste0("[", paste(items, collapse = ","), "]")
  numbers <- function(x) {
    listed(sub("Inf", "Infinity", sub("NA", "NaN", sprintf("%.17g", as.double(x)))))
  }
  object <- function(...) {
    fields <- c(...)
    paste0("{", paste0('"', names(fields), '":', fields, collapse = ","), "}")
  }
  write_line <- function(text) {
    file <- file(in_folder("steps.jsonl"), "ab")
    writeLines(text, file, useBytes = TRUE)
    close(file)
  }

  # Values ----------------------------------------------------------------------------------------

  # The count of values that are not finite; and of the rest the sum, a sum that depends on their
  # order, and the sum of their sizes. It goes block by block, so as to copy no long vector.
  sums_of <- function(x) {
    weights <- rep_len(seq_len(PERIOD) / PERIOD, min(length(x), PERIOD * 64L))
    sums <- numeric(4)
    for (start in seq(1, length(x), by = length(weights))) {
      block <- as.double(.subset(x, start:min(length(x), start + length(weights) - 1)))
      if (length(block) < length(weights)) weights <- weights[seq_along(block)]
      lost <- if (is.finite(sum(block))) integer() else which(!is.finite(block))
      block[lost] <- 0
      sums <- sums + c(length(lost), sum(block), sum(block * weights), sum(abs(block)))
    }
    sums
  }

  part <- function(x, path, is_text = FALSE, view = NULL) {
    size <- length(x)
    shape <- if (is.null(dim(x))) size else dim(x)
    kept <- if (size > KEPT) ((0:(KEPT - 1)) * (size - 1)) %/% (KEPT - 1) + 1 else seq_len(size)
    object(path = quoted(path), shape = numbers(shape), values = numbers(.subset(x, kept)),
           sums = if (size > KEPT) numbers(sums_of(x)), is_text = if (is_text) "true",
           view = if (!is.null(view)) quoted(view))
  }

  # Labels that read as numbers are those numbers; any other stands as a digest of its letters.
  text_part <- function(x, path) {
    labels <- if (is.factor(x)) levels(x) else unique(x[!is.na(x)])
    if (length(x) < 2 || length(labels) > MOST_LABELS) return(NULL)
    codes <- suppressWarnings(as.double(labels))
    if (anyNA(codes)) codes <- vapply(enc2utf8(labels), function(label) {
      bytes <- as.double(charToRaw(label))
      sum(bytes * seq_along(bytes)^2) + 0.5
    }, 0, USE.NAMES = FALSE)
    part(codes[if (is.factor(x)) as.integer(x) else match(x, labels)], path, is_text = TRUE)
  }

  array_parts <- function(x, path) {
    parts <- part(x, path)
    if (length(dim(x)) != 2 || min(dim(x)) < 2 || length(x) > 1e6) return(parts)
    x <- unclass(x)
    if (ncol(x) <= WIDEST) for (k in seq_len(ncol(x))) parts <- c(parts, part(x[, k], path, view = "column"))
    if (nrow(x) <= WIDEST) for (k in seq_len(nrow(x))) parts <- c(parts, part(x[k, ], path, view = "row"))
    parts
  }

  list_parts <- function(x, path, depth) {
    if (is.object(x) && !is.data.frame(x) && !is.array(x)) {
      is_interval <- inherits(x, "bootci")
      x <- .subset(x, intersect(FIELDS, names(x)))
      if (is_interval) x <- lapply(x, function(m) if (is.matrix(m)) m[, ncol(m) - 1:0] else m)
    } else {
      x <- unclass(x)
      if (all(c("par", "counts") %in% names(x))) x <- x[intersect(FIELDS, names(x))]
    }
    is_plain <- function(item) is.numeric(item) && length(item) == length(x[[1]])
    if (is.null(names(x)) && length(x) && length(x) * length(x[[1]]) <= 1e6 && all(vapply(x, is_plain, NA))) {
      return(array_parts(drop(matrix(unlist(x, use.names = FALSE), ncol = length(x))), path))
    }
    paths <- if (is.null(names(x))) sprintf("[[%d]]", seq_along(x)) else paste0("$", names(x))
    parts <- NULL
    for (k in seq_len(min(length(x), MOST_PARTS))) {
      if (length(parts) < MOST_PARTS) parts <- c(parts, parts_of(x[[k]], paste0(path, paths[k]), depth + 1))
    }
    parts
  }

  parts_of <- function(x, path = "", depth = 0) {
    if (isS4(x)) return(if (!is.null(attr(x, "coef"))) parts_of(attr(x, "coef"), "@coef"))
    if (depth > 3 || inherits(x, c("Date", "POSIXt", "difftime", "proc_time"))) return(NULL)
    if (is.factor(x) || is.character(x)) return(text_part(x, path))
    if (typeof(x) %in% c("double", "integer", "logical")) return(if (length(x)) array_parts(x, path))
    if (is.list(x)) list_parts(x, path, depth)
  }

  known <- new.env()
  changed_variables <- function(counters) {
    names <- ls(global)
    rm(list = setdiff(ls(known), names), envir = known)
    changed <- NULL
    for (name in names) {
      if (bindingIsActive(name, global)) next
      value <- list(global[[name]])
      if (identical(known[[name]], value)) next
      known[[name]] <- value
      # Skip an object that cannot be read, so that the script goes on.
      parts <- if (!name %in% counters) tryCatch(parts_of(value[[1]]), error = function(e) NULL)
      changed <- c(changed, object(name = quoted(name), parts = listed(parts),
                                   is_function = if (is.function(value[[1]])) "true"))
    }
    changed
  }

  # The variables that a statement reads, itself or through the script's functions.
  names_read <- function(statement) {
    is_assignment <- is.call(statement) && length(statement) == 3 && is.name(statement[[2]]) &&
      is.name(statement[[1]]) && as.character(statement[[1]]) %in% c("<-", "=")
    waiting <- all.names(if (is_assignment) statement[[3]] else statement)
    found <- character()
    while (length(waiting <- setdiff(intersect(waiting, ls(known)), found))) {
      found <- c(found, waiting)
      functions <- Filter(is.function, lapply(waiting, function(name) known[[name]][[1]]))
      waiting <- unlist(lapply(functions, function(f) setdiff(all.names(body(f)), names(formals(f)))))
    }
    found
  }

  # The stream ------------------------------------------------------------------------------------

  stand_ins <- attach(NULL, name = "pyboot")
  state <- function() global$.Random.seed[1:5]
  moves <- NULL
  last_state <- NULL
  draws_left <- seeds <- 0L

  note_move <- function(..., now = state()) {
    last_state <<- now
    moves[[length(moves) + 1L]] <<- object(state = numbers(now), ...)
  }
  note_unseen_draws <- function() if (length(state()) && !identical(state(), last_state)) note_move()
  where <- function(call) {
    lines <- attr(call, "srcref")
    attr(call, "srcref") <- NULL
    is_own <- identical(attr(lines, "srcfile"), source_file)
    # do.call() puts whole vectors in a call.
    text <- if (is.function(call[[1]])) "" else deparse(call, nlines = 1L)
    c(call = quoted(text), lines = if (is_own) numbers(lines[c(1, 3)]))
  }

  originals <- mget(GENERATORS, envir = asNamespace("stats"), inherits = TRUE)
  watched <- lapply(originals, function(generator) function(...) {
    if (draws_left <= 0L) return(generator(...))
    note_unseen_draws()
    drawn <- generator(...)
    if (!identical(state(), last_state)) note_move(count = length(drawn), where(sys.call()))
    if ((draws_left <<- draws_left - 1L) <= 0L) list2env(originals, stand_ins)
    drawn
  })
  follow_draws <- function() {
    draws_left <<- MOST_DRAWS
    list2env(watched, stand_ins)
  }
  stand_ins$set.seed <- function(seed, ...) {
    force(seed)
    if ((seeds <<- seeds + 1L) > MOST_SEEDS) return(set.seed(seed, ...))
    note_unseen_draws()
    set.seed(seed, ...)
    note_move(is_seed = "true", where(sys.call()))
    if (seeds <= 3L) follow_draws()
    invisible()
  }

  # Plot windows and prompts ----------------------------------------------------------------------

  no_window <- function(...) grDevices::pdf(NULL)
  options(device = no_window, keep.source = TRUE, cli.num_colors = 1)
  for (name in c("x11", "X11", "windows", "quartz")) stand_ins[[name]] <- no_window
  stand_ins$View <- function(...) invisible()
  waits <- function(...) stop("it waits for input", call. = FALSE)
  for (name in c("readline", "menu", "file.choose", "stdin")) stand_ins[[name]] <- waits
  stand_ins$file <- function(description = "", ...) {
    if (identical(description, "stdin")) waits() else file(description, ...)
  }
  stand_ins$scan <- function(file = "", ..., text) {
    if (!missing(text)) scan(text = text, ...) else if (identical(file, "")) waits() else scan(file, ...)
  }
  stand_ins$commandArgs <- function(trailingOnly = FALSE) {
    if (trailingOnly) character() else c(commandArgs()[1], paste0("--file=", arguments[3]))
  }

  # Statements ------------------------------------------------------------------------------------

  printed <- NULL
  capture_printing <- function() {  # anew, if the script has closed it
    if (sink.number() > 0) return()
    printed <<- file(in_folder("printed.txt"), "ab")
    sink(printed)
  }
  keep_message <- function(condition) {
    if (!inherits(condition, "packageStartupMessage")) cat(conditionMessage(condition))
  }

  running <- NULL
  finish <- function(error = NULL) {
    if (is.null(running)) return()
    # After rm(list = ls(all = TRUE)), R would seed itself from the clock.
    if (is.null(state())) global$.Random.seed <- running$seed
    note_unseen_draws()
    try(flush(printed), silent = TRUE)
    write_line(object(
      moves = listed(moves), reads = listed(quoted(running$reads)),
      variables = listed(changed_variables(running$counters)),
      printed = sprintf("%.0f", file.size(in_folder("printed.txt"))),
      error = if (!is.null(error)) quoted(error)))
    running <<- NULL
  }
  reg.finalizer(environment(), function(e) finish(), onexit = TRUE)  # after quit()

  run <- function(statement, lines) {
    write_line(object(begin = numbers(lines)))
    words <- all.names(statement)
    running <<- list(reads = names_read(statement), counters = words[which(words == "for") + 1],
                     seed = global$.Random.seed)
    moves <<- list()
    seeds <<- 0L
    follow_draws()
    capture_printing()
    compiler::enableJIT(jit_level)
    error <- tryCatch(withCallingHandlers({
      result <- withVisible(eval(statement, global))
      if (result$visible && !is.function(result$value)) eval(quote(base::print(value)), result, global)
      NULL
    }, message = keep_message), error = conditionMessage)
    jit_level <<- compiler::enableJIT(0)
    if (lines[1] %in% may_fail) error <- NULL
    finish(error)
    is.null(error)
  }

  code <- readLines(in_folder("code.R"), encoding = "UTF-8")
  source_file <- srcfilecopy("code", code)
  statements <- tryCatch(parse(text = code, srcfile = source_file, keep.source = TRUE), error = identity)
  if (inherits(statements, "error")) {
    complaint <- strsplit(conditionMessage(statements), "\n")[[1]][1]
    line <- regmatches(complaint, regexec("code:([0-9]+)", complaint))[[1]][2]
    write_line(object(begin = numbers(rep(min(as.integer(line), length(code), na.rm = TRUE), 2))))
    write_line(object(error = quoted(sub("^code:[0-9:]+ ", "", complaint))))
  } else {
    set.seed(as.integer(arguments[2]))
    last_state <- state()
    write_line(object(version = quoted(paste(getRversion())), start = numbers(last_state)))
    for (k in seq_along(statements)) {
      if (!run(statements[[k]], attr(statements, "srcref")[[k]][c(1, 3)])) break
    }
  }
  invisible()
})
