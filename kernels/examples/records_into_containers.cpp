// Revenue per shop, from sales in chronological order. `GroupByKey` makes each shop's sales contiguous and
// writes the offsets that `Reduce` reads, so the two calls need no host synchronization between them.
#include "example.hpp"
#include "segkit/group_by_key/auto.hpp"
#include "segkit/reduce/auto.hpp"

namespace {

struct Sale {
  int product_id;
  int quantity;
  float price;
};

struct Amounts {
  const Sale* sales;

  __device__ float operator()(int64_t i) const { return sales[i].quantity * sales[i].price; }
};

}  // namespace

bool run_example() {
  constexpr int num_shops = 4;
  const DeviceArray<Sale> sales{{70, 1, 5}, {71, 2, 10}, {72, 4, 0.5}, {70, 3, 5}, {73, 1, 100}};
  const DeviceArray<int> shops{3, 0, 3, 1, 3};
  DeviceArray<Sale> grouped_sales(sales.size());
  DeviceArray<int> offsets(num_shops + 1);
  DeviceArray<float> revenues(num_shops);

  const segkit::GroupByKey group{shops.data(), sales.data(),         sales.size(),
                                 num_shops,    grouped_sales.data(), offsets.data()};
  const segkit::Reduce sum{
      segkit::Sum<float>{}, Amounts{grouped_sales.data()}, sales.size(), offsets.data(), num_shops,
      revenues.data()};

  const DeviceArray<char> workspace(std::max(segkit::workspace_bytes(group), segkit::workspace_bytes(sum)));
  require(segkit::launch(group, {workspace.data(), workspace.bytes()}));
  require(segkit::launch(sum, {workspace.data(), workspace.bytes()}));

  const Sale& first_sale_of_last_shop = grouped_sales.read()[offsets.read()[3]];
  return first_sale_of_last_shop.product_id == 70 && revenues.read() == std::vector<float>{20, 15, 0, 107};
}
