--- Settings of the whole process. No result depends on them.
---@class lm.Settings
---@field at_prompt? boolean A person is typing Lua.
---@field chunk_rows integer How many rows a batch has as a rule, and so a chunk of the store.
---@field chunk_bytes integer A source ends a batch early once it holds this much.
---@field few_rows integer A change of this many rows counts as small in a table of any size.
---@field memory integer The budget in bytes; 0 until it is set or first needed.
---@field most_alternatives integer A filter tries them one by one, which pays for up to this many.
---@field writer_wait number For how many seconds a writer waits for another.
return {
  writer_wait = 10,
  memory = 0,
  few_rows = 256,
  most_alternatives = 12,
  chunk_rows = 1024,
  chunk_bytes = 1 << 20,
}
