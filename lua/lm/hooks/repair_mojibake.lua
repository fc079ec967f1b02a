return require("lm.land.hook").for_each_column {
  summary = "Repairs UTF-8 that was once read as Windows-1252 or Latin-1.",
  example = 'lm.hooks.repair_mojibake { column = "name" }',
  rewrite = "repair_mojibake",
}
