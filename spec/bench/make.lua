--- What the data generators share. All chance comes from math.random, which the harness seeds.
local make = {}

local SYLLABLES =
  { "an", "bro", "cas", "dön", "el", "fir", "go", "hé", "kel", "lin", "mo", "nor", "ra", "stad", "vik" }

function make.pick(list)
  return list[math.random(#list)]
end

--- `count` made-up names with a capital. About a third hold an accent.
function make.names(count)
  local names = {}
  for i = 1, count do
    local name = make.pick(SYLLABLES) .. make.pick(SYLLABLES) .. make.pick(SYLLABLES)
    names[i] = name:gsub("^%l", string.upper)
  end
  return names
end

function make.shuffle(list)
  for i = #list, 2, -1 do
    local j = math.random(i)
    list[i], list[j] = list[j], list[i]
  end
  return list
end

--- Writes `lines` to a file, after `header` if there is one.
function make.file(path, header, lines)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(header and header .. "\n" or "", table.concat(lines, "\n"), "\n"))
end

--- Writes NAME.csv for each source, with a status, a city and an owner for 90% of the keys, in
--- random order. One value in fifty differs from the other sources', and one in twenty is missing.
function make.sources(folder, sources, key_header, keys)
  local names = make.names(3000)
  local function value(usual)
    local chance = math.random(100)
    return chance <= 2 and make.pick(names) or chance <= 7 and "" or names[usual]
  end
  for _, source in ipairs(sources) do
    local lines = {}
    for i, key in ipairs(keys) do
      if math.random(10) > 1 then
        lines[#lines + 1] = ("%s,%s,%s,%s"):format(key, value(i % 7 + 1), value(i % 499 + 1), value(i % 2999 + 1))
      end
    end
    make.file(("%s/%s.csv"):format(folder, source), key_header .. ",status,city,owner", make.shuffle(lines))
  end
end

return make
