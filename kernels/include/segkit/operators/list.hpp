#pragma once
#define SEGKIT_FOR_EACH_OPERATOR(X) \
  X(sum, 0, Sum, .result_rule = ResultRule::widened, .atomic_form = AtomicForm::add, .supports_scan = true) \
  X(min, 1, Min, .result_rule = ResultRule::value, .atomic_form = AtomicForm::min, .supports_scan = true) \
  X(max, 2, Max, .result_rule = ResultRule::value, .atomic_form = AtomicForm::max, .supports_scan = true) \
  X(mean, 3, Mean, .result_rule = ResultRule::floating, .atomic_form = AtomicForm::add_and_count, .supports_scan = false) \
  X(argmin, 4, ArgMin, .result_rule = ResultRule::index, .atomic_form = AtomicForm::min, .supports_scan = false) \
  X(argmax, 5, ArgMax, .result_rule = ResultRule::index, .atomic_form = AtomicForm::max, .supports_scan = false)
