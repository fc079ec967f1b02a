return require("lm.land.hook").for_each_column {
  summary = "Capitalises each word, and puts the rest in lower case.",
  example = 'lm.hooks.title_case { column = "city" }',
  rewrite = "title_case",
}
