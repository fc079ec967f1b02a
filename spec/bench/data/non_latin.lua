--- Two sources whose values are in Cyrillic, Greek, Arabic, Devanagari and Japanese.
local make = require "spec.bench.make"

return function(folder, rows)
  local values, words =
    {}, {
      "склад",
      "Восток",
      "Αθήνα",
      "λιμάνι",
      "مخزن",
      "दिल्ली",
      "東京",
      "倉庫",
      "センター",
    }
  for i = 1, 3000 do
    values[i] = ("%s %s %d"):format(make.pick(words), make.pick(words), i)
  end
  make.sources(folder, { "a", "b" }, "id", make.keys(rows), { values = values })
end
