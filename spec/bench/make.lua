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

--- A short key for each of `count` rows.
function make.keys(count)
  local keys = {}
  for i = 1, count do
    keys[i] = "A" .. i * 7
  end
  return keys
end

--- The names of `count` columns: status, city, owner, and then c4 and so on.
function make.columns(count)
  local columns = { "status", "city", "owner" }
  for i = #columns + 1, count do
    columns[i] = "c" .. i
  end
  return columns
end

--- Writes NAME.csv for each source, with values for 90% of the keys, in random order. One value in
--- fifty differs from the other sources', and one in twenty is missing. `shape` may give other
--- `values` (3,000), a count of `columns`, the percentage that is `astray`, `in_order`, `unique`
--- for values that no two keys share, or the number of `repeats` of each key.
function make.sources(folder, sources, key_header, keys, shape)
  shape = shape or {}
  local names, columns, astray = shape.values or make.names(3000), make.columns(shape.columns or 3), shape.astray or 2
  local varieties = { 7, 499, 2999 }
  for _, source in ipairs(sources) do
    local lines, cells = {}, {}
    for row = 0, #keys * (shape.repeats or 1) - 1 do
      local i = row % #keys + 1
      local key = keys[i]
      if math.random(10) > 1 then
        for column = 1, #columns do
          local chance, usual = math.random(100), names[(i + column) % varieties[(column - 1) % 3 + 1] + 1]
          local value = chance <= astray and make.pick(names) or chance <= astray + 5 and "" or usual
          cells[column] = shape.unique and value ~= "" and key .. " " .. value or value
        end
        lines[#lines + 1] = key .. "," .. table.concat(cells, ",")
      end
    end
    local header = key_header .. "," .. table.concat(columns, ",")
    make.file(("%s/%s.csv"):format(folder, source), header, shape.in_order and lines or make.shuffle(lines))
  end
end

return make
