/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "srt-json-reader.h"
#include "srt-keys.h"
#include "support.h"

static const char sample[] = "\xef\xbb\xbf// note\r\n{\"$schema\": \"x\", \"_n\": [-1.5e3, null, "
                             "true], /* c */\r\"k\": \"\\ud83d\\ude00😀\\n\",}";

static void
test_encodings (void)
{
  const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE" };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (encodings); i++)
    {
      gsize size;
      char *text = g_convert (sample + i % 2 * 3, -1, encodings[i / 2], "UTF-8", NULL, &size, NULL);
      g_autoptr (GBytes) data = g_bytes_new_take (text, size);
      g_autoptr (SrtJson) json = srt_json_parse (data, "f", NULL);
      JsonNode *node;

      g_assert_nonnull (json);
      node = json_object_get_member (json_node_get_object (srt_json_get_root (json)), "k");
      g_assert_cmpstr (json_node_get_string (node), ==, "😀😀\n");
      g_assert_cmpuint (srt_json_locate (json, node).line, ==, 3);
      g_assert_cmpuint (srt_json_locate (json, node).column, ==, 6);
    }
}

static void
test_errors (void)
{
  static const char *const cases[][2] = {
    { " // nothing", "settings:1:12: *empty*" },
    { "{} {}", "settings:1:4: text after*" },
    { "[]", "*must be an object*" },
    { "{'a': 1,\n 'a': 2}", "settings:2:2: repeated key \"a\"*line 1" },
    { "{'a': 'C:\\Users'}", "settings:1:10: in \"a\": unknown escape*" },
    { "{'a': '\\u0000'}", "*cannot hold*" },
    { "{'a': '\\ud800'}", "*surrogate*" },
    { "{'a': '\xff'}", "settings:1:8: not valid UTF-8*" },
    { "{'a': [1 2]}", "*a comma or ]" },
    { "{'a': [,]}", "*expected a value*" },
    { "{'a': 01}", "*not a number*" },
    { "{} /*", "*never ends*" },
    { "{'filesystem': {'denyread': []}}", "settings:1:17: *did you mean \"denyRead\"?" },
    { "{'network': {'denyDomains': []}}", "*did you mean \"deniedDomains\"?" },
    { "{'denyRead': []}", "*\"denyRead\" in \"filesystem\"?" },
    { "{'filesystem.denyRead': []}", "*\"denyRead\" in \"filesystem\"?" },
    { "{'sandbox': {'filesystem': {}}}", "*belongs at the top level" },
    { "{'filesystem': {'denyRead': 'a'}}", "*must be a list*" },
    { "{'filesystem': {'denyRead': [null]}}", "*a path in quotes*" },
    { "{'network': null}", "*must be an object*" },
    { "{'mandatoryDenySearchDepth': 11}", "*from 1 to 10" },
    { "{'enableWeakerNestedSandbox': 'false'}", "*without quotes" },
    { "{'mandatoryDenySearchDepth': 2.5}", "*a whole number*" },
    { "{'default': 'allow'}", "*default is not supported*" },
    { "{'filesystem': {'askRead': ['a']}}", "*askRead is not supported*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], cases[i][1]);
}

static void
test_limits (void)
{
  g_autoptr (GString) hosts = g_string_new (NULL);
  g_autofree char *deep = g_strnfill (100000, '[');
  g_autofree char *large = g_strnfill (SRT_JSON_MAX_SIZE + 1, ' ');
  g_autoptr (SrtPolicy) policy = NULL;
  g_autoptr (SrtDecision) last = NULL;

  for (guint i = 0; i < SRT_JSON_MAX_ENTRIES; i++)
    g_string_append_printf (hosts, "'h%u.test',", i);
  policy = load ("{'network': {'allowedDomains': [%s]}}", hosts->str);
  last = srt_policy_check_connect (policy, "h99999.test", 1);
  g_assert_true (srt_decision_is_allowed (last));

  assert_refused (g_string_append (g_string_prepend (hosts, "["), "1]")->str, "*100,000*");
  assert_refused (deep, "settings:1:33: *32 levels*");
  assert_refused (large, "*8 MiB*");
}

static void
test_damage (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < 20000; i++)
    {
      gint32 size = g_rand_int_range (random, 1, sizeof sample);
      char *text = g_memdup2 (sample, size);
      g_autoptr (GBytes) data = g_bytes_new_take (text, size);
      g_autoptr (GError) error = NULL;
      g_autoptr (SrtJson) json = NULL;

      text[g_rand_int_range (random, 0, size)] = (char) g_rand_int (random);
      json = srt_json_parse (data, "f", &error);
      g_assert_true ((json == NULL) != (error == NULL));
      g_assert_true (json == NULL || memchr (text, '\0', size) == NULL);
    }
}

static void
test_warnings (void)
{
  g_autoptr (SrtPolicy) quiet = load ("{'_c': 1, 'ripgrep': {'command': 'rg'}, 'allowAppleEvents': "
                                      "true, 'credentials': {'files': []}}");
  g_autoptr (SrtPolicy) policy = load ("{'name\\u001b<': 1}");
  g_autofree char *warnings = join_warnings (policy);

  g_assert_null (srt_policy_get_warnings (quiet)[0]);
  g_assert_true (srt_policy_get_boolean (quiet, "allowAppleEvents"));
  g_assert_cmpstr (warnings, ==, "settings:1:2: unknown key \"name\\u001b\\u003c\" is ignored");
  assert_value (policy, "mandatoryDenySearchDepth", "3");
  assert_value (policy, "filesystem.denyRead", "[]");
  assert_value (policy, "bwrapPath", NULL);
}

static void
test_numbers (void)
{
  g_autoptr (SrtPolicy) policy = load ("{'mandatoryDenySearchDepth': 5.0}");

  assert_value (policy, "mandatoryDenySearchDepth", "5");
}

static char *
describe_rule (const SrtPathRule *rule)
{
  g_autofree char *globs = rule->globs != NULL ? g_strjoinv (" ", rule->globs) : NULL;

  return globs != NULL ? g_strdup_printf ("%s | %s", rule->base, globs) : g_strdup (rule->path);
}

static void
test_paths (void)
{
  static const char *const cases[][2] = {
    { "' secrets/\u00a0'", "/p/secrets" },
    { "'.'", "/p" },
    { "'/'", "/" },
    { "'.//a/../b'", "/p/a/../b" },
    { "'~/a'", "/h[1]/a" },
    { "'${HOME}/*.pem'", "/h[1] | *.pem" },
    { "'$STAR/a'", "/p/x*/a" },
    { "'$STAR?/$STAR'", "/p | x\\*?/x\\*" },
    { "'secrets/**'", "/p/secrets" },
    { "'**'", "/p" },
    { "'/**'", "/" },
    { "'/**/key'", "/ | **/key" },
    { "'a**b/'", "/p | a*b a*/**/*b" },
    { "'d/[id]'", "/p/d | [id]" },
    { "'r/\\\\$id'", "/p/r | \\$id" },
    { "'a$'", "/p/a$" },
    { "{'path': '~/$id*', 'literal': true}", "/h[1]/$id*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SrtPolicy) policy = load ("{'filesystem': {'denyWrite': [\n%s]}}", cases[i][0]);
      g_autofree char *json = srt_policy_to_json (policy);
      g_autoptr (SrtPolicy) again = load ("%s", json);
      g_autofree char *json_again = srt_policy_to_json (again);
      gsize n_rules;
      const SrtPathRule *rule = srt_policy_get_path_rules (policy, &n_rules);
      g_autofree char *description = describe_rule (rule);

      g_assert_cmpstr (description, ==, cases[i][1]);
      g_assert_cmpint (rule->list, ==, SRT_PATH_LIST_DENY_WRITE);
      g_assert_cmpuint (rule->rule.line, ==, 2);
      g_assert_cmpstr (json_again, ==, json);
    }
}

static void
test_bad_paths (void)
{
  static const char *const cases[][2] = {
    { " ", "*empty path*" },
    { "routes/$id.tsx", "*id is unset*\"literal\": true}" },
    { "${A:-b}", "*only $NAME*" },
    { "~no-such-user/a", "*no such user*" },
    { "*/../a", "*cannot follow*" },
    { "!a", "*exception*" },
    { "*.{pem,key}", "*one entry for each*" },
    { "C:/a", "*Windows*" },
    { "a\\\\b", "*Windows*" },
    { "%APPDATA%/a", "*Windows*" },
    { "a**b**c**d**e**f", "*more than four*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *json = g_strdup_printf ("{'filesystem': {'denyRead': ['%s']}}", cases[i][0]);

      assert_refused (json, cases[i][1]);
    }
  assert_refused ("{'trustedProjects': ['.']}", "*must be absolute*");
}

int
main (int argc, char **argv)
{
  g_setenv ("HOME", "/h[1]", TRUE);
  g_setenv ("STAR", "x*", TRUE);
  g_unsetenv ("id");
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/settings/reader/every-encoding-reads-alike", test_encodings);
  g_test_add_func ("/settings/reader/errors-give-place-and-fix", test_errors);
  g_test_add_func ("/settings/reader/limits-are-exact", test_limits);
  g_test_add_func ("/settings/reader/damage-gives-a-tree-or-an-error", test_damage);
  g_test_add_func ("/settings/keys/only-unknown-keys-warn", test_warnings);
  g_test_add_func ("/settings/keys/a-whole-number-may-have-a-point", test_numbers);
  g_test_add_func ("/settings/paths/expand-and-print-back", test_paths);
  g_test_add_func ("/settings/paths/entries-that-would-do-nothing-are-refused", test_bad_paths);

  return g_test_run ();
}
