package languages

import (
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

const cmakeStart = "cmake_minimum_required(VERSION 2.8)\nproject(p C)\n"

var cmakeShop = files{
	"CMakeLists.txt": windows(cmakeStart + `enable_testing()
configure_file(config.h.in config.h)
add_library(price SHARED src/price.c)
set_target_properties(price PROPERTIES VERSION 1.2 C_STANDARD 99)
target_include_directories(price PUBLIC src ${CMAKE_BINARY_DIR})
target_compile_definitions(price PRIVATE "CURRENCY=\"a b\"")
add_executable(shop src/main.c)
target_link_libraries(shop price)
add_test(NAME good COMMAND shop)
add_test(NAME later COMMAND shop x)
set_tests_properties(later PROPERTIES DISABLED ON)
`),
	"config.h.in": "#define UNIT 7\n",
	"src/price.h": "#include <config.h>\nint price(void);\n",
	"src/price.c": "#include \"price.h\"\nint price(void) { int bool = UNIT; return bool + sizeof CURRENCY; }\n",
	"src/main.c":  "#include <assert.h>\n#include <stdio.h>\n#include <price.h>\nint main(void) { assert(price() == 11); printf(\"%d\", price()); }\n",
	"src/win.c":   "#include <windows.h>\nDWORD f(void) { return 0; }\n",
	"demo/a.c":    "#include \"price.h\"\nint main(void) { return price(); }\n",
}

func TestCMakeIsBelieved(t *testing.T) {
	result := executortest.Shared(t).Expect(example{files: cmakeShop, suite: suite}.submission(), "passed")
	if got := outcomesOf(result) + asJSON(t, result.Evidence.Shallow); got != `good=passed later=skipped["src/win.c"]` {
		t.Errorf("got %s", got)
	}
	lists := func(rest string) files {
		return files{"CMakeLists.txt": cmakeStart + rest, "a.c": "int main(void) {}\n"}
	}
	check(t, map[string]example{
		"its program":      {files: cmakeShop, want: "passed", prints: "11"},
		"a failing test":   {files: plus(cmakeShop, files{"config.h.in": "#define UNIT 8\n"}), suite: suite, want: "failed tests GATE0011@src/main.c:4", says: "price() == 11"},
		"a broken source":  {files: plus(cmakeShop, files{"src/price.c": "int n = x;\n"}), want: "failed code c@src/price.c:1:9"},
		"a missing symbol": {files: plus(cmakeShop, files{"src/price.c": "int n;\n"}), want: "failed code c@src/main.c:4", says: "undefined reference"},
		"broken, and left out": {
			files: plus(cmakeShop, files{"demo/a.c": "int n = missing;\n", "src/win.c": "#include <windows.h>\nint f(void) {\n"}), want: "failed code c@demo/a.c:1:9 c@src/win.c:2",
		},
		"tests behind a variable": {
			files: lists("add_executable(a a.c)\nif(ENABLE_TESTS)\nenable_testing()\nadd_test(NAME one COMMAND a)\nendif()\n"), suite: suite, want: "passed", outcomes: "one=passed",
		},
		"a broken list":     {files: lists("oops()\n"), want: "failed project c@CMakeLists.txt:3", says: "Unknown CMake command"},
		"a missing package": {files: lists("find_package(Absent REQUIRED)\n"), want: "failed unavailable c@CMakeLists.txt:3", says: "Absent"},
		"a missing library": {files: lists("add_executable(a a.c)\ntarget_link_libraries(a absent)\n"), want: "failed unavailable c@CMakeLists.txt", says: "library absent"},
	})
}

func TestCMakeCannotPassBrokenCode(t *testing.T) {
	broken := func(rest string) files {
		return files{"CMakeLists.txt": cmakeStart + rest + "\nadd_executable(a a.c)\n", "a.c": "int main(void) { return x; }\n"}
	}
	const want = "failed code c@a.c:1:25"
	check(t, map[string]example{
		"a source written over": {files: broken(`file(WRITE a.c "int main(void) {}")`), want: want},
		"errors ignored":        {files: broken(`set(CMAKE_C_COMPILER_LAUNCHER true)` + "\n" + `set(CMAKE_C_LINKER_LAUNCHER true)`), want: want},
		"hidden tests that it does not build": {
			files: plus(cmakeShop, files{"check.c": "int main(void) { return 1; }"}), hidden: []string{"check.c"}, suite: suite, want: "failed project GATE0001@check.c",
		},
		"a list that tells": {
			files: plus(broken("file(READ secret.txt s)\nmessage(FATAL_ERROR ${s})"), files{"secret.txt": "quince"}), hidden: []string{"secret.txt"},
			want: "failed project c@CMakeLists.txt:4", withholds: "quince",
		},
	})
}

func TestCMakesTargetsCanBeTheSuite(t *testing.T) {
	exercise := files{
		"CMakeLists.txt": cmakeStart + `get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
add_executable(${name} ${name}_test.c)
if(RUN_ALL_TESTS)
  target_compile_definitions(${name} PRIVATE ALL)
endif()
add_custom_target(test_${name} ALL DEPENDS ${name} COMMAND ${name})
`,
		"leap_test.c": "int main(void) {\n#ifdef ALL\nreturn 1;\n#endif\n}\n",
	}
	check(t, map[string]example{
		"by default":  {files: exercise, suite: suite, want: "passed", outcomes: "test_leap=passed"},
		"all of them": {files: exercise, suite: &api.Suite{IncludeIgnored: true}, want: "failed tests GATE0011", outcomes: "test_leap=failed"},
	})
}

func TestAPlainBuildSetsAsideAMakefilesSourcesForOtherPlatforms(t *testing.T) {
	const needsWindows = "#include <windows.h>\n#include \"os_win32.h\"\nint now(void) { return GetTickCount(); }\n"
	project := files{
		"Makefile": "a: main.c os_$(OS).c\n", "main.c": "int now(void);\nint main(void) { return now(); }\n",
		"os_linux.c": "int now(void) { return 0; }\n", "os_win32.c": needsWindows, "os_win32.h": "DWORD ticks;\n",
	}
	check(t, map[string]example{
		"set aside":          {files: project, want: "passed"},
		"and broken":         {files: plus(project, files{"os_win32.c": needsWindows + "{"}), want: "failed code c@os_win32.c:4"},
		"not named for them": {files: plus(project, files{"main.c": "#include <windows.h>\n"}), want: "failed unavailable c@main.c:1:10"},
	})
}

func TestAMakefilesTestsRun(t *testing.T) {
	project := files{
		"Makefile":    windows("CFLAGS = -Iinc -DN=7\ncheck: t\n\t./run.sh\nt:\n\t-$(CC) $(CFLAGS) -o $@ tests/*.c -lm\n"),
		"run.sh":      "#!/bin/sh\n./t\n",
		"inc/price.h": "enum { UNIT = 7 };\n",
		"tests/t.c":   "#include <price.h>\n#include <stdio.h>\nint main(void) { puts(\"quince\"); return UNIT - N; }\n",
		"check":       "",
	}
	check(t, map[string]example{
		"passing":           {files: project, suite: suite, want: "passed", outcomes: "make check=passed"},
		"failing":           {files: plus(project, files{"inc/price.h": "enum { UNIT };\n"}), suite: suite, want: "failed tests GATE0011", says: "quince"},
		"hidden":            {files: plus(project, files{"inc/price.h": "enum { UNIT };\n"}), hidden: []string{"tests/t.c"}, suite: suite, want: "failed tests GATE0011", withholds: "quince"},
		"an ignored error":  {files: plus(project, files{"run.sh": "#!/bin/sh\n", "inc/price.h": "int UNIT = x;\n"}), suite: suite, want: "failed code c@inc/price.h:1:12"},
		"a missing library": {files: plus(project, files{"Makefile": "test:\n\tcc -Iinc -DN=7 tests/t.c -labsent\n"}), suite: suite, want: "failed unavailable c@Makefile"},
		"a missing program": {files: plus(project, files{"Makefile": "$(info testing it)\ntest:\n\tabsent t\n"}), options: api.Options{Defines: []string{"N=7"}}, suite: suite, want: "failed unavailable c@Makefile", says: "program absent"},
		"a broken Makefile": {files: plus(project, files{"Makefile": "test:\n  cc\n"}), suite: suite, want: "failed project c@Makefile:2", says: "missing separator"},
		"only built":        {files: project, options: api.Options{Defines: []string{"N=7"}}, want: "passed"},
	})
	base := example{files: project, hidden: []string{"tests/t.c"}, suite: suite}
	refused := files{"Makefile": "test:", "GNUmakefile": "test:", "config.mk": "", "run.sh": "", "CMakeLists.txt": "", "inc/assert.h": "", "inc/price.h": "#define NDEBUG\n"}
	checkPinned(t, base, refused, files{"inc/price.h": "", "src/new.c": ""})
}

const gtests = `#include <gmock/gmock.h>
int twice(int);
TEST(Twice, Two) { EXPECT_THAT(twice(2), testing::Eq(4)); }
TEST(Twice, Three) { EXPECT_EQ(twice(3), 6) << "quince"; }
TEST(Twice, DISABLED_Later) {}
TEST(Twice, Elsewhere) { if (sizeof(long) == 8) GTEST_SKIP(); }
`

func TestGoogleTestAndBoostAreThere(t *testing.T) {
	solved := func(code string) files {
		return files{"a.cpp": "#include <cstdlib>\nint twice(int n) { " + code + "; }\nint main() {}", "t.cpp": gtests}
	}
	check(t, map[string]example{
		"with no CMake": {
			files: solved("return n * n"), suite: suite, want: "failed tests GATE0011@t.cpp:4",
			outcomes: "Twice.Two=passed Twice.Three=failed Twice.DISABLED_Later=skipped Twice.Elsewhere=skipped",
		},
		"hidden":        {files: solved("return n + n"), hidden: []string{"t.cpp"}, suite: suite, want: "passed", withholds: "quince"},
		"an early exit": {files: solved("std::exit(0)"), suite: suite, want: "failed tests GATE0011 GATE0011", outcomes: "Twice.Two=crashed"},
		"as CMake would fetch it": {
			files: files{"t.cpp": "#include <gtest/gtest.h>\n#include <boost/version.hpp>\nTEST(Boost, Version) { EXPECT_EQ(BOOST_VERSION, 109100); }\n", "CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(p CXX)
include(FetchContent)
FetchContent_Declare(googletest URL http://127.0.0.1:1/googletest.zip)
FetchContent_MakeAvailable(googletest)
find_package(Boost 1.91 REQUIRED COMPONENTS date_time)
enable_testing()
add_executable(t t.cpp)
target_link_libraries(t gtest_main Boost::date_time)
include(GoogleTest)
gtest_discover_tests(t)
`},
			suite: suite, want: "passed", outcomes: "Boost.Version=passed",
		},
	})
	refused := files{"include/gtest/gtest.h": "", "a.h": "#undef EXPECT_EQ\n", "CMakeLists.txt": "", "Makefile": "test:"}
	checkPinned(t, example{files: solved(""), hidden: []string{"t.cpp"}, suite: suite}, refused, files{"a.cpp": ""})
}
