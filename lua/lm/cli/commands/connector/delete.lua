return require("lm.cli.shared").delete {
  kind = "connector",
  summary = "Deletes a connector and its rows, unless something depends on it.",
  example = "lm connector delete erp --force",
}
