# synthpop as a command.
#
# Rscript synthpop.R synthpop TRAIN OUTPUT ROWS SEED TYPES [SETTING=VALUE]...
# Rscript synthpop.R synthpop                                prints the package's version
#
# Settings go to syn(). TYPES is a CSV file with the header `column,type`. Columns that it does
# not call numeric, date or categorical are left out.

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 1) {
  cat(format(packageVersion("synthpop")), "\n")
  quit()
}

read_text <- function(file) {
  read.csv(file, colClasses = "character", na.strings = "", check.names = FALSE)
}

has_times <- function(cells) any(nchar(cells) > nchar("2000-01-01"), na.rm = TRUE)
TIME <- "%Y-%m-%dT%H:%M:%S"

# syn() refuses a factor of many levels, and its trees would try every way to part them. So such
# levels are put in a few groups of neighbours and drawn within a group, as its method "nested" does.
GROUPS <- 15
level_numbers <- function(cells) {
  labels <- unique(na.omit(cells))
  if (length(labels) <= most_levels) {
    return(match(cells, labels))
  }
  ordered <- sort(cells, method = "radix")
  ceiling(match(cells, ordered) / length(ordered) * GROUPS)
}

draw_labels <- function(numbers, cells) {
  real <- level_numbers(cells)
  labels <- rep(NA_character_, length(numbers))
  for (number in unique(na.omit(numbers))) {
    donors <- cells[which(real == number)]
    wanted <- which(numbers == number)
    labels[wanted] <- donors[sample.int(length(donors), length(wanted), replace = TRUE)]
  }
  labels
}

encode <- function(cells, type) {
  if (type == "categorical") {
    # syn() takes the level "NA" for its own, so it gets numbered levels.
    factor(level_numbers(cells))
  } else if (type == "numeric") {
    as.numeric(cells)
  } else if (has_times(cells)) {
    as.numeric(as.POSIXct(cells, "UTC", TIME))
  } else {
    as.numeric(as.Date(cells))
  }
}

decode <- function(values, cells, type) {
  if (type == "categorical") {
    draw_labels(as.integer(as.character(values)), cells)
  } else if (type == "numeric") {
    values
  } else if (has_times(cells)) {
    format(as.POSIXct(values, "UTC", origin = "1970-01-01"), TIME)
  } else {
    format(as.Date(round(values), origin = "1970-01-01"))
  }
}

given <- arguments[-(1:6)]
settings <- lapply(sub("^[^=]*=", "", given), type.convert, as.is = TRUE)
names(settings) <- sub("=.*", "", given)
most_levels <- c(settings$maxfaclevels, 60)[1]

types <- read_text(arguments[6])
types <- types[types$type %in% c("numeric", "date", "categorical"), ]
real <- read_text(arguments[2])[types$column]
# Formulas cannot hold every name that a table can. An error still shows which column is meant.
aliases <- paste0("v", seq_along(real), "_", gsub("[^A-Za-z0-9]+", "_", names(real), perl = TRUE))
train <- as.data.frame(setNames(Map(encode, real, types$type), aliases))

fixed <- list(
  data = quote(train), k = as.integer(arguments[4]), seed = as.integer(arguments[5]),
  print.flag = FALSE
)
suppressPackageStartupMessages(library(synthpop))
synthetic <- do.call("syn", c(fixed, settings))$syn

output <- Map(decode, synthetic[names(train)], real, types$type)
output <- setNames(as.data.frame(output), names(real))
options(scipen = 20)
write.csv(output, arguments[3], row.names = FALSE, na = "")
