// The usual solution for the header `n m`: a hash map of column vectors, scanned n-1 cells each
// way.
#include <cstdint>
#include <iostream>
#include <unordered_map>
#include <vector>

class ConnectN
{
  public:
    explicit ConnectN(int n) : n(n)
    {
    }

    bool insert(int64_t col, int player)
    {
        std::vector<int> &column = columns[col];
        const int row = static_cast<int>(column.size());
        column.push_back(player);

        int upright = 1;
        while (upright < n && upright <= row && column[row - upright] == player) upright++;
        return upright >= n || scan(col, row, player, -1) + 1 + scan(col, row, player, 1) >= n;
    }

  private:
    int scan(int64_t col, size_t row, int player, int step) const
    {
        int length = 0;
        while (length < n - 1) {
            auto found = columns.find(col += step);
            if (found == columns.end() || row >= found->second.size()) break;
            if (found->second[row] != player) break;
            length++;
        }
        return length;
    }

    int n;
    std::unordered_map<int64_t, std::vector<int>> columns;
};

int main()
{
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    int n, moves, player;
    int64_t col;
    std::cin >> n >> moves;
    ConnectN game(n);
    while (moves-- > 0 && std::cin >> col >> player)
        std::cout << (game.insert(col, player) ? "true\n" : "false\n");
}
