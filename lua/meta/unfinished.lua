---@meta lm.core.unfinished

---@class lm.UnfinishedFile
local File = {}

--- Gives the file another path in its folder, durably.
---@param target string
function File:place(target) end

--- Speeds up the connection that is to fill the empty file.
---@param database lm.Database
function File:fill(database) end

--- Whether large tables are to leave the system's cache as that connection reads them.
---@param forgets boolean
function File:forget(forgets) end

--- Removes the file, unless it was placed.
function File:close() end

local unfinished = {}

--- An empty, private file. Raises a 409 while another has it.
---@param path string Absolute.
---@param name string What messages call it.
---@return lm.UnfinishedFile
function unfinished.open(path, name) end

return unfinished
