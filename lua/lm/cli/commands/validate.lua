return require("lm.cli.shared").manifests("validate", {
  summary = "Checks manifests, and changes nothing.",
  example = "lm validate -f orders.lua",
})
