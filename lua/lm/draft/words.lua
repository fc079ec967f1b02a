--- What the names of columns say.
local names = require "lm.names"

local words = {}

local KEYS = " id key code ref reference no nr num number sku ean gtin upc isbn uuid guid "

local HINTS = {
  key = KEYS,
  code = KEYS
    .. "account acct iban ssn pin serial version zip zipcode postcode postal plz phone telephone tel mobile fax ",
  measure = " amount amt total sum price cost fee charge tax balance salary revenue value qty quantity count weight "
    .. "items units rate ",
  date = " date day dob birth due at on time timestamp ",
}

--- The words of "OrderID", "order_id" and "Order ID" are the same.
---@param name string
---@return string[]
local function split(name)
  local list = {}
  for word in names.caseless((name:gsub("(%l)([%u%d])", "%1 %2"))):gmatch "[%w\128-\255]+" do
    list[#list + 1] = word
  end
  return list
end

---@param word? string
---@param hint string
---@return boolean
local function says(word, hint)
  return word ~= nil and HINTS[hint]:find(" " .. word .. " ", 1, true) ~= nil
end

--- Whether a word of `name` is one that such columns go by. A "tax id" is no measure.
---@param name string
---@param hint "key"|"code"|"measure"|"date"
---@return boolean
function words.hint(name, hint)
  local list, found = split(name), false
  for _, word in ipairs(list) do
    found = found or says(word, hint)
  end
  return found and not (hint == "measure" and says(list[#list], "code"))
end

--- The form in which names that differ only by case and by what parts their words are equal.
---@param name string
---@return string
function words.plain(name)
  return (names.caseless(name):gsub("[%s_-]", ""))
end

--- 1 for the same name, 0.5 if all the words of one are in the other, else 0.
---@param a string
---@param b string
---@return number
function words.likeness(a, b)
  if words.plain(a) == words.plain(b) then
    return 1
  end
  local ours, theirs, shared = split(a), split(b), 0
  local spaced = " " .. table.concat(theirs, " ") .. " "
  for _, word in ipairs(ours) do
    shared = shared + (spaced:find(" " .. word .. " ", 1, true) and 1 or 0)
  end
  return shared > 0 and shared >= math.min(#ours, #theirs) and 0.5 or 0
end

return words
