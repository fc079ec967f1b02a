return require("lm.cli.shared").delete {
  kind = "entity",
  summary = "Deletes an entity, unless something depends on it.",
  example = "lm entity delete Order --force",
}
