// Stands in for a test framework that is not installed. Without its macros clang would drop each test, kernels and all.
#pragma once
#pragma clang system_header

#define CLLSP_JOIN_NOW(a, b) a##b
#define CLLSP_JOIN(a, b) CLLSP_JOIN_NOW(a, b)
#define CLLSP_FRESH CLLSP_JOIN(test_, __COUNTER__)
#define CLLSP_METHOD(name, fixture) namespace { struct name : fixture { void test(); }; } void name::test()

namespace cllsp {
struct remark {
  template <class T> const remark &operator<<(const T &) const;
};
template <class... Operands> remark assertion(Operands &&...);
}  // namespace cllsp

namespace testing {
struct Test {
  virtual void SetUp(), TearDown();
};
}  // namespace testing

#define TEST(suite, name) static void suite##_##name()
#define TEST_F(fixture, name) CLLSP_METHOD(fixture##_##name, fixture)
#define TEST_CASE(...) static void CLLSP_FRESH()
#define SCENARIO TEST_CASE
#define TEST_CASE_METHOD(fixture, ...) CLLSP_METHOD(CLLSP_JOIN(test_at_, __LINE__), fixture)
#define TEST_CASE_FIXTURE TEST_CASE_METHOD
#define BOOST_AUTO_TEST_CASE(name, ...) static void name##_test()
#define BOOST_FIXTURE_TEST_CASE(name, fixture) CLLSP_METHOD(name##_test, fixture)
#define BOOST_AUTO_TEST_SUITE(name) namespace name {
#define BOOST_FIXTURE_TEST_SUITE(name, fixture) namespace name {
#define BOOST_AUTO_TEST_SUITE_END() }

#define SECTION(...) if (true)
#define SUBCASE SECTION
#define GIVEN SECTION
#define WHEN SECTION
#define THEN SECTION

#define CHECK(...) ::cllsp::assertion(__VA_ARGS__)
#define CHECK_FALSE CHECK
#define REQUIRE CHECK
#define REQUIRE_FALSE CHECK
#define BOOST_CHECK CHECK
#define BOOST_CHECK_EQUAL CHECK
#define BOOST_REQUIRE CHECK
#define BOOST_TEST CHECK
#define ASSERT_EQ CHECK
#define ASSERT_NEAR CHECK
#define ASSERT_TRUE CHECK
#define EXPECT_EQ CHECK
#define EXPECT_NEAR CHECK
#define EXPECT_TRUE CHECK
#define EXPECT_FALSE CHECK
