--- One file of `id,v` for each kind of dirty text. Names and codes seldom repeat.
local make = require "spec.bench.make"

local random, pick = math.random, make.pick

-- stylua: ignore
local NON_LATIN = { "склад", "Восток", "МОСКВА", "Αθήνα", "λιμάνι", "مخزن", "東京", "倉庫" }

local function latin1(text)
  return (text:gsub("[\128-\255]", function(byte)
    return utf8.char(byte:byte())
  end))
end

return function(folder, rows)
  local names = make.names(3000)
  local function name(between)
    return pick(names) .. (between or " ") .. pick(names)
  end
  local function one_in(n, rare, usual)
    return random(n) == 1 and rare or usual
  end
  local function words(list, count)
    local picked = {}
    for i = 1, count do
      picked[i] = pick(list)
    end
    return table.concat(picked, " ")
  end
  -- stylua: ignore
  local kinds = {
    { "name", name },
    { "padded", function() return (" "):rep(random(0, 2)) .. name() .. (" "):rep(random(0, 2)) end },
    { "invisible", function() return name(one_in(5, "\u{A0}", " ")) .. one_in(5, "\u{200B}", "") end },
    { "mojibake", function() return latin1(name()) end },
    { "html", function() return name(one_in(3, " &amp; ", " ")):gsub("é", "&eacute;"):gsub("ö", "&#246;") end },
    { "code", function() return ("%d"):format(random(10 ^ random(3, 9) // 1)) end },
    { "zeros", function() return ("%010d"):format(random(99999999)) end },
    { "phone", function() return ("(0%d) %d-%04d"):format(random(20, 99), random(100, 999), random(9999)) end },
    { "sparse", function() return one_in(4, pick { "", "N/A" }, name()) end },
    { "country", function() return pick { "UK", "EL", "FR", "DE", "NL", "SE", "IT" } end },
    { "flag", function() return pick { "yes", "No", "TRUE", "false", "1", "0" } end },
    { "email", function() return ("Buyer.%d@Shop%d.example"):format(random(999999), random(999)) end },
    { "time", function() return os.date("!%d/%m/%Y %H:%M", random(1 << 31)) end },
    { "day", function() return os.date('!"%b %d, %Y"', random(1 << 31)) end },
    { "amount", function() return ('"%d.%03d,%d5"'):format(random(999), random(0, 999), random(0, 9)) end },
    { "non_latin", function() return words(NON_LATIN, 3) .. " " .. random(9999) end },
    { "long", function() return words(names, 40) end, rows = rows // 10 },
  }
  for _, kind in ipairs(kinds) do
    local lines = {}
    for i = 1, kind.rows or rows do
      lines[i] = i .. "," .. kind[2]()
    end
    make.file(("%s/%s.csv"):format(folder, kind[1]), "id,v", lines)
  end
end
