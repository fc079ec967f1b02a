return require("lm.cli.shared").list {
  summary = "Lists all that is declared in the store.",
  example = "lm list",
}
