--- Made-up people who live in households, and two tables that each know most of them.
local people = { COLUMNS = { "given", "surname", "born", "street", "city", "postcode" } }

local function word(random, syllables)
  local parts = {}
  for i = 1, syllables do
    local first, vowel = random:integer(1, 16), random:integer(1, 5)
    parts[i] = ("bcdfghjklmnprstv"):sub(first, first) .. ("aeiou"):sub(vowel, vowel) .. random:pick { "", "", "n", "r" }
  end
  return table.concat(parts)
end

--- Draws from `count` made-up words, the first of which are much the commonest.
local function vocabulary(random, count, syllables)
  local words = {}
  for i = 1, count do
    words[i] = word(random, random:integer(2, syllables))
  end
  return function()
    local at = random:integer(1, random:integer(1, random:integer(1, count)))
    return words[at], at
  end
end

--- Gives one person after another. `crowd` percent of the households have one surname.
local function population(random, size, crowd)
  local given, surname = vocabulary(random, 1500, 3), vocabulary(random, size // 10 + 1000, 4)
  local street, city = vocabulary(random, size // 100 + 1000, 3), vocabulary(random, 2000, 3)
  local home, left = {}, 0
  return function()
    if left == 0 then
      local town, number = city()
      local address = ("%d %s %s"):format(random:integer(1, 200), street(), random:pick { "street", "road", "lane" })
      home = { random:chance(crowd) and "smith" or surname(), address, town, tostring(10000 + number * 37) }
      left = random:pick { 1, 1, 2, 2, 4 }
    end
    left = left - 1
    local born = ("%d-%02d-%02d"):format(random:integer(1930, 2010), random:integer(1, 12), random:integer(1, 28))
    return { (given()), home[1], born, home[2], home[3], home[4] }
  end
end

local function mistyped(random, text)
  local at = random:integer(1, #text - 1)
  local before, one, two, after = text:sub(1, at - 1), text:sub(at, at), text:sub(at + 1, at + 1), text:sub(at + 2)
  return before .. random:pick { two, two .. one, one .. one .. two, (one:find "%d" and "7" or "e") .. two } .. after
end

--- The same person with typing errors, empty cells, and now and then the names swapped.
local function copied(random, person)
  local copy = {}
  for i, value in ipairs(person) do
    copy[i] = random:chance(10) and mistyped(random, value) or random:chance(3) and "" or value
  end
  if random:chance(3) then
    copy[1], copy[2] = copy[2], copy[1]
  end
  return copy
end

--- Two tables of `rows` rows, of which `shared` are in both. A row starts with its person's number.
function people.tables(random, rows, shared, crowd)
  local next_person, all = population(random, rows, crowd or 0), {}
  for i = 1, 2 * rows - shared do
    local at = random:integer(1, i)
    all[i] = all[at]
    all[at] = next_person()
  end
  local first, second = {}, {}
  for i = 1, rows do
    local other = rows - shared + i
    first[i] = { tostring(i), table.unpack(all[i]) }
    second[i] = { tostring(other), table.unpack(copied(random, all[other])) }
  end
  return first, second
end

return people
