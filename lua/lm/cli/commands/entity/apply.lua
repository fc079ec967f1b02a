return require("lm.cli.shared").manifests("apply", {
  summary = "Stores an entity, and computes it from the tables that are there.",
  example = "lm entity apply -f orders.lua",
})
