--- Settings of the whole process. No result depends on them.
---@class lm.Settings
---@field chunk_rows integer How many rows a source puts in a batch, and so the store in a chunk.
---@field chunk_bytes integer A source ends a batch early once it holds this much.
return { chunk_rows = 1024, chunk_bytes = 1 << 20 }
