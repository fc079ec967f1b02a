--- Reads a call of `printf`, `json_object` or `json_array` as constant text with blanks, which a plan has a step for.
local templates = {}

--- Where an argument goes, and the text after it.
---@class lm.SqlBlank
---@field value lm.Typed
---@field filling? "text"|"number"|"json" Nil if only SQLite can print it so.
---@field places? integer Of a float.
---@field width? integer
---@field padding? " "|"0"|"-"
---@field after string

---@class lm.SqlTemplate
---@field start string
---@field [integer] lm.SqlBlank

--- The types that each conversion has a step for.
local SPELLED = { text = true, numeric = true, bigint = true, date = true, timestamp = true }
local TAKES = { s = SPELLED, d = { bigint = true }, f = { bigint = true, numeric = true } }

--- The step gives up on a number of more than 15 digits, which with so many places is rare.
local MOST_PLACES = 4

---@param template lm.SqlTemplate
---@param text string
local function append(template, text)
  local last, field = template[#template] or template, template[1] and "after" or "start"
  last[field] = last[field] .. text
end

---@param value lm.Typed
---@param options string Between the percent sign and the letter.
---@param letter string
---@return lm.SqlBlank
local function blank_for(value, options, letter)
  local flags, precision = options:match "^([^.]*)%.?(.*)$"
  local padding, width = flags:match "^([-0]?)([1-9]?%d?)$"
  local places = letter == "f" and (options:find "%." and math.tointeger(tonumber("0" .. precision)) or 6) or nil
  local is_plain = places and places <= MOST_PLACES or not (places or options:find "%.")
  local has_step = is_plain and padding and (TAKES[letter] or {})[value.type] and (letter ~= "s" or padding ~= "0")
  return {
    value = value,
    filling = has_step and not width:find "^0" and (letter == "s" and "text" or "number") or nil,
    places = places,
    width = math.tointeger(tonumber(width or "")),
    padding = padding ~= "" and padding or " ",
    after = "",
  }
end

--- Nil unless the format is constant, and has one plain conversion for each other argument.
---@param arguments lm.Typed[]
---@return lm.SqlTemplate?
function templates.of_printf(arguments)
  local format = arguments[1] and arguments[1].type == "text" and arguments[1].literal
  if not format or format:find "\0" then
    return nil
  end
  local template, at = { start = "" }, 1
  for text, options, letter, after in format:gmatch "([^%%]*)%%([-+ #,!%d]*%.?%d?%d?)(.?)()" do
    local value = arguments[#template + 2]
    append(template, text)
    if options .. letter == "%" then
      append(template, "%")
    elseif value and letter:find "[sdfiuxXoeEgGcqQw]" then
      template[#template + 1] = blank_for(value, options, letter)
    else
      return nil
    end
    at = after
  end
  append(template, format:sub(at))
  return #template == #arguments - 1 and template or nil
end

--- Other text may be JSON itself, and a computed decimal a number to SQLite.
---@param value lm.Typed
---@return lm.SqlBlank
local function json_blank(value)
  local is_plain = value.stored and SPELLED[value.type] or value.type == "bigint"
  return { value = value, filling = (is_plain or value.type == "text" and value.literal) and "json" or nil, after = "" }
end

--- Nil for an object whose names are not all constant.
---@param arguments lm.Typed[]
---@param is_object boolean
---@return lm.SqlTemplate?
function templates.of_json(arguments, is_object)
  local template = { start = is_object and "{" or "[" }
  for i, value in ipairs(arguments) do
    local is_name = is_object and i % 2 == 1
    append(template, i == 1 and "" or (is_name or not is_object) and "," or ":")
    if not is_name then
      template[#template + 1] = json_blank(value)
    elseif value.type == "text" and (value.literal or "\\"):find '^[^%c"\\]*$' and arguments[i + 1] then
      append(template, '"' .. value.literal .. '"')
    else
      return nil
    end
  end
  append(template, is_object and "}" or "]")
  return template
end

--- The operation of a template, if the step can fill it and it cannot come out empty.
---@param template? lm.SqlTemplate
---@return table?
function templates.operation(template)
  local operation = { "template", template = template } ---@type table
  local has_text = template and template.start ~= ""
  for i, blank in ipairs(template or {}) do
    if not blank.filling then
      return nil
    end
    operation[i + 1] = blank.value --[[@as any]]
    has_text = has_text or blank.after ~= "" or blank.filling ~= "text" or blank.width ~= nil
  end
  return has_text and operation[2] and operation or nil
end

return templates
