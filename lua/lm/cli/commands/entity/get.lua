return require("lm.cli.shared").get {
  kind = "entity",
  summary = "Prints an entity's rows.",
  example = "lm entity get Order --filter order_no=SO-1 -o json",
}
