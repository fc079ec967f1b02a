---@meta lm.core.input

--- A stream of bytes, which C reads. A filter keeps the input under it open.
---@class lm.Input
local Input = {}

function Input:close() end

local inputs = {}

---@param path string A file, or "-" for standard input.
---@param name string What messages call it.
---@return lm.Input
function inputs.file(path, name) end

--- Unpacks gzip data, and passes any other through.
---@param input lm.Input
---@param name string
---@return lm.Input
function inputs.gunzip(input, name) end

--- Turns text in an encoding into UTF-8.
---@param input lm.Input
---@param encoding string
---@param name string
---@return lm.Input
function inputs.decode(input, encoding, name) end

---@param name string
---@return boolean
function inputs.is_encoding(name) end

--- Passes bytes through and hashes them.
---@param input lm.Input
---@return lm.Input
function inputs.hashed(input) end

--- Reads a hashed input on to `size` bytes from its start, and describes all that has passed.
---@param input lm.Input
---@param size? integer Default: to its end.
---@return string hex
---@return integer size
---@return string last_byte
function inputs.digest(input, size) end

--- Leaves only these slots and drops a batch's first rows, taking along faults not yet settled.
---@param slots integer[]
---@param dropped? integer
---@param origins? integer[] The slots that faults name, where `slots` hold casts of them.
---@return lm.Step
function inputs.arrange(slots, dropped, origins) end

--- Whether a shell pattern matches one part of a path.
---@param pattern string
---@param name string
---@return boolean
function inputs.matches(pattern, name) end

return inputs
