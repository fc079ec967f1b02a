return require("lm.land.hook").for_each_column {
  summary = "Puts text in upper case.",
  example = 'lm.hooks.upper { column = "country" }',
  rewrite = "upper",
}
