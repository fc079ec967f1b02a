--- The class of hubs. The files beside this one each add some of its methods. Their code loads on
--- first use, because a short command's time is mostly start-up.

---@class lm.Hub
---@field store lm.Store
---@field notify fun(message: string)
---@field progress? fun(name: string, rows: integer)
---@field gone? boolean Its store was in memory, and is closed. One in a file opens again when it is used.
---@field running? lm.Run
---@field declarations table<string, lm.Declared> Those whose functions are loaded.
local Hub = {}
Hub.__index = Hub

return Hub
