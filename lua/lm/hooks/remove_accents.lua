return require("lm.land.hook").for_each_column {
  summary = "Takes accents and strokes off Latin and Greek letters.",
  example = 'lm.hooks.remove_accents { column = "city" }',
  rewrite = "remove_accents",
}
