return require("lm.cli.shared").manifests("apply", {
  summary = "Stores the declarations of manifests, and runs no connector.",
  example = "lm apply -f orders.lua",
})
