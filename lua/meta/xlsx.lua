---@meta lm.core.xlsx

---@class lm.Sheet
local Sheet = {}

--- The next rows that hold anything, as a loose batch whose columns are named by their numbers.
---@param rows integer
---@param bytes integer
---@return lm.Batch?
function Sheet:read(rows, bytes) end

function Sheet:close() end

---@class lm.Book
local Book = {}

--- The attributes of the elements called `name` that lie within one called `parent`.
---@param part string
---@param parent string
---@param name string
---@return table<string, string>[]
function Book:elements(part, parent, name) end

--- Loads the texts that sheets refer to by number.
---@param part string
function Book:load_strings(part) end

--- As in core/xlsx/sheet.h.
---@class lm.SheetOptions
---@field first_line integer
---@field nulls? string[]
---@field totals_line? integer
---@field skip_totals? boolean
---@field styles? string
---@field masks? string[]
---@field from_1904? boolean

---@param part string
---@param options lm.SheetOptions
---@return lm.Sheet
function Book:sheet(part, options) end

function Book:close() end

local xlsx = {}

--- Reads the whole input.
---@param input lm.Input
---@param name string What messages call it.
---@return lm.Book
function xlsx.open(input, name) end

return xlsx
