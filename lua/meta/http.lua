---@meta lm.core.http

---@class lm.Request
---@field url string
---@field name string What messages call it.
---@field headers string[] Each "Name: value".
---@field timeout integer How many seconds may pass with nothing sent or received.
---@field method? string Default: GET, or POST with a body.
---@field body? string
---@field ca_file? string
---@field signing? string "aws:amz:REGION:s3" signs the request with `key` and `secret`.
---@field key? string
---@field secret? string

local http = {}

--- Sends one request. A failure that may pass has the status 500.
---@param request lm.Request
---@return lm.Input body
---@return integer status
---@return table<string, string> headers
function http.send(request) end

--- The start of a body.
---@param body lm.Input
---@param limit integer
---@return string
function http.text(body, limit) end

--- Where a link on the page at `url` leads; nil if it is no link.
---@param url string
---@param location string
---@return string?
function http.resolve(url, location) end

---@param milliseconds integer
function http.pause(milliseconds) end

return http
