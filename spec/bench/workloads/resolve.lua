--- Resolution beside lm's other work. An exact rule should cost at most twice a `match` (a speed of
--- 0.5x), a similar one at most ten times the main job (0.1x), and ten times the rows at most fifteen
--- times as much (0.07x).
local MANIFEST = [[
local lm = require "lm"
local function source(name)
  return { table = lm.connector { name = name, from = lm.csv("%s" .. name .. ".csv") } }
end
return lm.entity { name = "Linked", sources = { source "a", source "b" }, %s }
]]

local RESOLUTION = 'resolution = { identity = { t_a = "a", t_b = "b" }, rules = { { id = "rule", %s } } }'
local SIMILAR = RESOLUTION:format 'similar = { "given", "surname", "born", "street", "city", "postcode" }'
local PAIRS = "lm get Linked --columns a,b -o csv"

--- One person has one number in both tables. Prints "sound" for an F1 of 0.98 or more.
local SOUND = PAIRS
  .. [[ | awk -F, 'NR > 1 { rows += $1 != ""; found += $1 != "" && $2 != ""; right += $1 == $2 }
    END { print (2 * right / (found + 0.8 * rows) >= 0.98 ? "sound" : "unsound") }']]

local function similar(name, stem, baseline)
  return {
    name = name,
    data = "people",
    folder = "orders",
    files = {
      ["all.lua"] = MANIFEST:format(stem .. "-", SIMILAR),
      ["few.lua"] = MANIFEST:format("few-" .. stem .. "-", SIMILAR),
    },
    { name = "lm", command = "lm build all.lua", result = SOUND },
    baseline,
  }
end

local TENTH = { name = "a tenth of the rows", command = "lm build few.lua", result = SOUND }

return {
  {
    name = "resolve-exact",
    data = "contacts",
    files = {
      ["exact.lua"] = MANIFEST:format("", RESOLUTION:format 'exact = "email"'),
      ["match.lua"] = MANIFEST:format("", 'match = "email"'),
    },
    { name = "lm", command = "lm build exact.lua", result = PAIRS .. " | sort" },
    { name = "match", command = "lm build match.lua", result = PAIRS .. " | sort" },
  },
  similar("resolve-similar", "people", { name = "the main job", command = "lm build job.lua", result = "echo sound" }),
  similar("resolve-growth", "people", TENTH),
  similar("resolve-growth-one-surname", "smiths", TENTH),
}
