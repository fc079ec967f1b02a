return require("lm.cli.shared").list {
  kind = "connector",
  summary = "Lists the connectors.",
  example = "lm connector list",
}
