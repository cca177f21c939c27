/* simdjson-parse FILE
 * Parses every record of a file of JSON Lines, keeps none, and prints how many there are. */
#include <simdjson.h>

#include <cstdio>
#include <cstdlib>

int
main (int argc, char **argv)
{
  if (argc != 2)
    return EXIT_FAILURE;

  simdjson::padded_string bytes = simdjson::padded_string::load (argv[1]);
  simdjson::dom::parser parser;
  simdjson::dom::document_stream records = parser.parse_many (bytes);
  size_t count = 0;

  for (simdjson::dom::element record : records)
    count += record.is_object ();
  std::printf ("%zu\n", count);
  return EXIT_SUCCESS;
}
