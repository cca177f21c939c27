/* The painter's quicker ways, against what Pango and cairo make of the same. */
#include "sv-painter.h"
#include "sv-typesetter.h"

#include <stdlib.h>

#define SIZE 200
/* Of 255. The two ways may round an edge differently. */
#define MAX_DIFFERENCE 24

static cairo_t *
new_canvas (void)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_A8, SIZE, SIZE);
  cairo_t *cr = cairo_create (surface);

  cairo_surface_destroy (surface);
  return cr;
}

static void
assert_same_picture_and_free (cairo_t *found, cairo_t *wanted)
{
  const guchar *a = cairo_image_surface_get_data (cairo_get_target (found));
  const guchar *b = cairo_image_surface_get_data (cairo_get_target (wanted));
  guint n_inked = 0;

  for (guint i = 0; i < SIZE * SIZE; i++) {
    g_assert_cmpint (abs (a[i] - b[i]), <=, MAX_DIFFERENCE);
    n_inked += b[i] > 0;
  }
  g_assert_cmpuint (n_inked, >, 20);
  cairo_destroy (found);
  cairo_destroy (wanted);
}

static void
test_text_is_as_a_layout_has_it (void)
{
  const char *const texts[] = { "order_food", "AVATAR office -> {\"To\": 1}", "12.400113", "Zoë…",
                                "a שלום b" };
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  PangoFontDescription *font = pango_font_description_from_string ("sans-serif 13px");
  PangoLayout *layout;
  SvTypesetter *typesetter;

  pango_context_set_round_glyph_positions (context, FALSE);
  layout = pango_layout_new (context);
  pango_layout_set_font_description (layout, font);
  typesetter = sv_typesetter_new (context, font);
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    cairo_t *found = new_canvas (), *wanted = new_canvas ();
    int width;

    pango_layout_set_text (layout, texts[i], -1);
    pango_layout_get_size (layout, &width, NULL);
    g_assert_cmpfloat (sv_typesetter_measure (typesetter, texts[i]), ==, (double) width / PANGO_SCALE);
    cairo_move_to (found, 3, 40);
    sv_typesetter_show (typesetter, texts[i], found);
    cairo_move_to (wanted, 3, 40);
    pango_cairo_show_layout_line (wanted, pango_layout_get_line_readonly (layout, 0));
    assert_same_picture_and_free (found, wanted);
  }
  g_assert_cmpfloat (sv_typesetter_measure (typesetter, ""), ==, 0);
  sv_typesetter_free (typesetter);
  g_object_unref (layout);
  g_object_unref (context);
}

static void
test_an_open_head_is_as_a_stroke (void)
{
  SvPainter *painter = sv_painter_new (NULL);

  for (int direction = -1; direction <= 1; direction += 2) {
    cairo_t *found = new_canvas (), *wanted = new_canvas ();
    g_autoptr (SvScene) scene = sv_scene_new ();
    const SvShape *head;

    sv_scene_add_arrow_head (scene, 20, 20, direction, 0, TRUE);
    cairo_scale (found, 4, 4);
    sv_painter_paint (painter, scene, found);
    head = &g_array_index (scene->shapes, SvShape, 0);
    cairo_scale (wanted, 4, 4);
    cairo_move_to (wanted, head->x + head->width, head->y - head->height / 2);
    cairo_line_to (wanted, head->x, head->y);
    cairo_line_to (wanted, head->x + head->width, head->y + head->height / 2);
    cairo_set_line_width (wanted, head->line_width);
    cairo_stroke (wanted);
    assert_same_picture_and_free (found, wanted);
  }
  sv_painter_free (painter);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/painter/text", test_text_is_as_a_layout_has_it);
  g_test_add_func ("/painter/open-head", test_an_open_head_is_as_a_stroke);
  return g_test_run ();
}
