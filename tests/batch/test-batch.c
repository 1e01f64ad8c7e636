/* The rules for results, where they rest on the file system. Each test has a folder of its own. */
#include "batch.h"

static char *path_to(const char *name)
{
    return g_build_filename(g_get_user_data_dir(), "Zoë 夜", name, NULL);
}

/* A file that holds its own name. */
static char *make_file(const char *name)
{
    char *path = path_to(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path, name, -1, NULL));
    return path;
}

static void expect_content(const char *name, const char *expected)
{
    g_autofree char *path = path_to(name), *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, expected);
}

static GBytes *copy(const char *input, G_GNUC_UNUSED const char *output, G_GNUC_UNUSED int index,
                    G_GNUC_UNUSED char **remark, G_GNUC_UNUSED gpointer data, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(input);
    return g_file_load_bytes(file, NULL, NULL, error);
}

static void note(const char *message, gpointer notes)
{
    g_string_append(notes, message);
}

static void test_a_result_is_replaced_but_no_input(void)
{
    g_autofree char *input = make_file("in"), *result = make_file("result");
    g_autofree char *roundabout = path_to("../Zoë 夜/in");
    const SdBatch batch = {copy, .force = TRUE};
    g_assert_true(sd_batch_file(&batch, input, result, NULL));
    expect_content("result", "in");

    g_autoptr(GError) error = NULL;
    g_assert_false(sd_batch_file(&batch, input, roundabout, &error));
    g_assert_true(g_str_has_suffix(error->message, "never overwritten"));
}

static void test_names_that_differ_in_case(void)
{
    g_autofree char *first = make_file("one/a"), *second = make_file("two/A");
    g_autofree char *respelt = path_to("one/A"), *folder = path_to("clean");
    const gboolean blind = g_file_test(respelt, G_FILE_TEST_EXISTS);
    g_assert_cmpint(sd_batch_is_same(first, respelt), ==, blind);

    g_autoptr(GString) notes = g_string_new("");
    const SdBatch batch = {copy, note, notes, .force = TRUE};
    const char *const inputs[] = {first, second, NULL};
    g_assert_cmpint(sd_batch_folder(&batch, inputs, folder, NULL), ==, !blind);
    g_assert_cmpint(g_str_has_suffix(notes->str, "this one has no result"), ==, blind);
    expect_content("clean/a", "one/a");
    expect_content("clean/A", blind ? "one/a" : "two/A");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/batch/result-is-replaced", test_a_result_is_replaced_but_no_input);
    g_test_add_func("/batch/names-that-differ-in-case", test_names_that_differ_in_case);
    return g_test_run();
}
