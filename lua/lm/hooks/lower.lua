return require("lm.land.hook").for_each_column {
  summary = "Puts text in lower case.",
  example = 'lm.hooks.lower { column = "login" }',
  rewrite = "lower",
}
