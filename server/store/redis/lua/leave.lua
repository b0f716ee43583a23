-- Gives up a node's lease, so that the others need not wait for it to lapse.
local node, channel = ARGV[1], ARGV[2]

if call('HGET', NODE .. node, 'channel') == channel then retire(node) end
