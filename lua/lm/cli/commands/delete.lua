return require("lm.cli.shared").delete {
  summary = "Deletes a declaration and its rows, unless something depends on it.",
  example = "lm delete Order --force",
}
