return require("lm.cli.shared").list {
  kind = "entity",
  summary = "Lists the entities.",
  example = "lm entity list",
}
