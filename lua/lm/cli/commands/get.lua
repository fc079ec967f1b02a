return require("lm.cli.shared").get {
  summary = "Prints a table's rows.",
  example = "lm get Order --filter 'amount>=1000' --sort -amount --limit 10",
}
