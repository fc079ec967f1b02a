---@meta lm.core.value

--- An exact number. Its operators also take integers and the text of a plain number.
---@class lm.Decimal
---@operator add(lm.Operand): lm.Decimal
---@operator sub(lm.Operand): lm.Decimal
---@operator mul(lm.Operand): lm.Decimal
---@operator div(lm.Operand): lm.Decimal
---@operator idiv(lm.Operand): lm.Decimal
---@operator mod(lm.Operand): lm.Decimal
---@operator unm: lm.Decimal
---@operator concat(any): string
local Decimal = {}

---@alias lm.Operand lm.Decimal|integer|string
---@alias lm.Rounding "half_up"|"half_even"|"up"|"down"|"ceiling"|"floor"

---@return lm.Decimal
function Decimal:abs() end

---@param places? integer Default 0; -2 rounds to hundreds.
---@param rounding? lm.Rounding Default "half_up": a half goes away from zero.
---@return lm.Decimal
function Decimal:round(places, rounding) end

--- Rounded, and spelled with exactly that many places.
---@param places integer
---@param rounding? lm.Rounding
---@return string
function Decimal:fixed(places, rounding) end

--- Unlike ==, which Lua makes false between a decimal and an integer.
---@param other lm.Operand
---@return boolean
function Decimal:equals(other) end

---@return integer? whole Nil when it has a fraction or does not fit.
function Decimal:tointeger() end

---@class lm.DateFields
---@field year integer
---@field month integer
---@field day integer
---@field weekday integer 1 is Monday.

---@class lm.TimeFields: lm.DateFields
---@field hour integer
---@field minute integer
---@field second integer
---@field microsecond integer

---@class lm.Date: lm.DateFields
---@operator add(integer): lm.Date
---@operator sub(integer): lm.Date
---@operator sub(lm.Date): integer
---@operator concat(any): string
local Date = {}

--- When the day starts.
---@param zone? string
---@return lm.Time
function Date:time(zone) end

--- A day that the month lacks becomes its last.
---@param count integer
---@return lm.Date
function Date:add_months(count) end

--- An instant. Its fields are those of UTC, and its arithmetic is in seconds.
---@class lm.Time: lm.TimeFields
---@operator add(integer|lm.Decimal): lm.Time
---@operator sub(integer|lm.Decimal): lm.Time
---@operator sub(lm.Time): integer|lm.Decimal
---@operator concat(any): string
local Time = {}

---@param zone? string
---@return lm.Date
function Time:date(zone) end

---@param zone? string
---@return lm.TimeFields
function Time:fields(zone) end

local values = {}

---@param value lm.Operand
---@return lm.Decimal
function values.decimal(value) end

---@param value string|lm.Date|lm.Time
---@param zone? string
---@return lm.Date
---@overload fun(year: integer, month: integer, day: integer): lm.Date
function values.date(value, zone) end

---@param value string|lm.Date|lm.Time
---@param zone? string Of a date, or of text without an offset.
---@return lm.Time
function values.time(value, zone) end

--- A value's spelling; nil for null.
---@param value any
---@return string?
---@return string? reason Set when no cell can hold it.
function values.printed(value) end

---@param value any
---@param type lm.Type
---@param zone? string
---@return any
---@return string? reason Set when it does not fit.
function values.convert(value, type, zone) end

---@param value any
---@return lm.Type?
function values.type(value) end

--- The narrowest type that holds the values of both.
---@param a lm.Type
---@param b lm.Type
---@return lm.Type
function values.common_type(a, b) end

---@param name string
---@return boolean
function values.is_zone(name) end

return values
