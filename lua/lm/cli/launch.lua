--- Starts the program from its compiled modules. A short command is mostly start-up, so this spares
--- it the search of Lua's paths, the first collections, and malloc.

--- In KiB: more than a short command allocates.
local BEFORE_FIRST_COLLECTION = 4096

--- The modules that are not lm's, but that every command loads. argparse has a compiled copy.
local COPIES, LIBRARIES = { argparse = "lm/argparse" }, { lfs = true }

---@param root string The folder of lm.lua.
---@param core string The path of lm.so.
---@return fun(name: string): function?, string?
local function searcher(root, core)
  local find_library = package.searchers[3]
  return function(name)
    local binding = name:match "^lm%.core%.(.*)"
    if binding then
      local open = "luaopen_lm_core_" .. binding
      return package.loadlib(core, open) or package.loadlib(core:gsub("%.so$", "/core/" .. binding .. ".so"), open)
    elseif LIBRARIES[name] then
      return find_library(name)
    end
    local module = COPIES[name] or (name .. "."):find "^lm%." and name:gsub("%.", "/")
    local file <close> = module and io.open(("%s/%s.lua"):format(root, module), "rb")
    return file and assert(load(file:read "a", name)) or nil
  end
end

---@param arg string[]
return function(arg)
  collectgarbage("step", -BEFORE_FIRST_COLLECTION)
  local root = assert(package.searchpath("lm", package.path)):match "^(.*)/"
  table.insert(package.searchers, 2, searcher(root, assert(package.searchpath("lm", package.cpath))))
  if not os.getenv "LD_PRELOAD" then -- That may bring a malloc of its own, which is then to see everything.
    require("lm.core.system").recycle_memory()
  end
  os.exit(require "lm.cli.main"(arg))
end
