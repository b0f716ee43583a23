-- Returns the rows of the public rooms that are named after `after`.
local after, limit = ARGV[1], ARGV[2]

local rows = call('ZRANGEBYLEX', LISTING, '(' .. after, '+', 'LIMIT', 0, limit)
for i, name in ipairs(rows) do rows[i] = call('HGET', ROWS, name) end
return rows
