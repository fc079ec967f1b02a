---@meta lm.core.resolve

--- The entity ids of a source's rows, in their stored order.
---@class lm.EntityIds
local EntityIds = {}

--- Adds a column of the next ids.
---@param batch lm.Batch
function EntityIds:add(batch) end

function EntityIds:close() end

--- Takes rows, earlier ids and assertions; is resolved once; then tells the result.
---@class lm.Resolver
local Resolver = {}

--- Adds a source's next rows in the order of their identities. The slots are the identity's key and
--- its text, the row's position, and then each rule's keys or words.
---@param source integer
---@param batch lm.Batch
function Resolver:add(source, batch) end

--- Does nothing if either row is not there.
---@param same boolean
---@param left_source integer
---@param left_key string
---@param right_source integer
---@param right_key string
function Resolver:assert(same, left_source, left_key, right_source, right_key) end

--- Notes the entity ids in a source's last ledger.
---@param source integer
---@return lm.Step
function Resolver:recall(source) end

---@return integer last_id
---@return integer open_rows
---@return table<integer, integer> joined How many links each rule made; at 0, the assertions.
function Resolver:resolve() end

---@param source integer
---@return lm.EntityIds
function Resolver:ids(source) end

--- Keeps the rows of a source's last ledger that no longer hold.
---@param source integer
---@return lm.Step
function Resolver:supersede(source) end

--- First in a pipe, fills empty batches with a source's new ledger.
---@param source integer
---@param now integer
---@param rows integer Of a batch.
---@return lm.Step
function Resolver:ledger(source, now, rows) end

function Resolver:close() end

local resolve = {}

--- A rule with `columns`, the names of its `width` columns, is a similar one.
---@param sources { name: string, identity: string, rows: integer }[]
---@param rules { id: string, columns: string?, width: integer?, link: number?, review: number? }[]
---@param last_id integer
---@param entity string For messages.
---@return lm.Resolver
function resolve.new(sources, rules, last_id, entity) end

--- Adds a column of the rows' positions, from `before` on.
---@param batch lm.Batch
---@param before integer
function resolve.number(batch, before) end

--- Adds a column of text as words without case or accents.
---@param slot integer
---@return lm.Step
function resolve.words(slot) end

return resolve
