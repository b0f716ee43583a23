// The usual solution for the header `rows cols n m`: for each line of the board and each player,
// hash maps of merged intervals.
#include <cstdint>
#include <iostream>
#include <unordered_map>
#include <vector>

class Line
{
  public:
    // Adds a point, and returns the length of the interval that it is then in.
    int add(int point)
    {
        const int first = take(first_by_last, point - 1, point);
        const int last = take(last_by_first, point + 1, point);
        last_by_first[first] = last;
        first_by_last[last] = first;
        return last - first + 1;
    }

  private:
    static int take(std::unordered_map<int, int> &ends, int key, int otherwise)
    {
        auto found = ends.find(key);
        if (found == ends.end()) return otherwise;
        const int end = found->second;
        ends.erase(found);
        return end;
    }

    std::unordered_map<int, int> last_by_first, first_by_last;
};

class ConnectN
{
  public:
    ConnectN(int cols, int n) : n(n), heights(cols)
    {
    }

    bool insert(int col, int player)
    {
        const int row = heights[col]++;
        bool won = add(0, row, col, player);
        won |= add(1, col, row, player);
        won |= add(2, col - row, col, player);
        won |= add(3, col + row, col, player);
        return won;
    }

  private:
    bool add(int direction, int line, int point, int player)
    {
        const uint64_t key = static_cast<uint64_t>(player) << 32 | static_cast<uint32_t>(line);
        return lines[direction][key].add(point) >= n;
    }

    int n;
    std::vector<int> heights;
    std::unordered_map<uint64_t, Line> lines[4];
};

int main()
{
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    int rows, cols, n, moves, col, player;
    std::cin >> rows >> cols >> n >> moves;
    ConnectN game(cols, n);
    while (moves-- > 0 && std::cin >> col >> player)
        std::cout << (game.insert(col, player) ? "true\n" : "false\n");
}
