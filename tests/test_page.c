/* The HTML page, in a real browser. */
#include "events/base/json_value.h"
#include "tests/support/browser.h"
#include "tests/support/plot_sample.h"

#define assert_page(expression, wanted) assert_string_equal(browser_ask(expression), wanted)

/* Gives the tests a few words. */
static void add_words(void)
{
	browser_ask(
		"Object.assign(window, {"
		" all: selector => [...document.querySelectorAll(selector)],"
		" names: () => all('th > button[aria-expanded]').filter(b => b.offsetParent).map(b "
		"=> "
		"b.textContent),"
		" button: name => all('button').find(b => b.textContent === name),"
		" plots: async () => {"
		"  while (!all('.opened img').length) await new Promise(go => setTimeout(go, 10));"
		"  await Promise.all(all('.opened img').map(image => image.decode()));"
		"  return all('.opened img').map(image => image.alt); }})");
}

/* Shows the sample's page, moved away from its plots. */
static void open_page(json_t *sample)
{
	assert_int_not_equal(plot_sample_report(sample)->status, 2);
	assert_status(shell("mv " SAMPLE_PLOTS "/index.html page.html && rm -r out"), 0);
	browser_open("page.html");
	add_words();
}

/* It is a new document at the same address, whose history goes on. */
static void reload(void)
{
	g_autofree char *address = g_strdup(browser_ask("location.href"));

	/* The browser hears of a new address a little later than the page has it. */
	for (int wait = 0; wait < 1000; wait++) {
		const json_t *history = browser_do("Page.getNavigationHistory", "{}");
		const size_t current = json_integer_value(json_object_get(history, "currentIndex"));

		if (g_str_equal(
			    json_text(json_array_get(json_object_get(history, "entries"), current),
		                      "url"),
			    address))
			break;
		g_usleep(10000);
	}
	browser_do("Page.reload", "{}");
	browser_ask("document.readyState === 'complete' || new Promise(loaded => "
	            "addEventListener('load', loaded))");
	assert_page("typeof names", "undefined");
	add_words();
}

#define BACK "new Promise(done => { addEventListener('popstate', done); history.back(); })"
#define OPEN "all('.opened th > button').map(b => b.textContent)"

static json_t *four_events(void)
{
	json_t *sample = plot_sample_new();
	json_t *absent = plot_sample_add_event(sample, "absent", LOAD_MISS_CLAIM, 0);

	json_object_update_new(absent, json_pack("{s[] ss ss}", "readings", "reason", "other-cpu",
	                                         "stand_in", "e9"));
	plot_sample_add_event(sample, "e10", LOAD_MISS_CLAIM, 1);
	plot_sample_add_event(sample, "fourfold", LOAD_MISS_CLAIM, 4);
	plot_sample_add_event(sample, "e9", LOAD_MISS_CLAIM, 1);
	return sample;
}

static void the_table_filters(void **state)
{
	(void)state;
	open_page(four_events());
	assert_contains(browser_ask("document.body.innerText"), "virtual machine on Planted 9000");
	assert_page("names()", "fourfold,e10,e9,absent");
	browser_ask("all('input')[0].focus()");
	browser_type("DOCUMENTED e1");
	assert_page("names()", "e10");
	assert_page("all('[role=status]')[0].textContent", "1 of 4, matching “DOCUMENTED e1”");

	browser_ask(BACK);
	browser_ask("all('#verdict')[0].focus()");
	browser_type("dev");
	assert_page("names()", "fourfold");
}

static void the_table_sorts(void **state)
{
	(void)state;
	open_page(four_events());
	assert_page("(button('Event').click(), names())", "absent,e9,e10,fourfold");
	assert_page("(button('Event').click(), names())", "fourfold,e10,e9,absent");
	assert_page("(button('Event').click(), button('Verdict').click(), names())",
	            "fourfold,e10,e9,absent");
	assert_page("all('[aria-sort]').map(heading => heading.innerText.trim())", "Verdict");
}

static void sorting_keeps_the_focus(void **state)
{
	(void)state;
	open_page(four_events());
	browser_ask("button('Event').focus()");
	browser_type("\r\r");
	assert_page("document.activeElement.textContent", "Event");
	assert_page("names()", "fourfold,e10,e9,absent");
}

static void choices_survive_reload_and_back(void **state)
{
	(void)state;
	open_page(four_events());
	browser_ask("(button('Event').click(), button('e9').click(), all('input')[0].focus())");
	browser_type("as-doc");
	reload();
	assert_page("[names(), all('input')[0].value]", "e9,e10,as-doc");
	assert_contains(browser_ask("plots()"), "e9: observed");
	assert_page(BACK ".then(() => [names(), " OPEN "])", "absent,e9,e10,fourfold,e9");
	assert_page(BACK ".then(() => " OPEN ")", "");
	assert_page(BACK ".then(names)", "fourfold,e10,e9,absent");
}

static void the_filter_takes_every_spelling(void **state)
{
	static const char *const spellings[] = {"l1i.misses",
	                                        "L1I_MISSES:PMC0",
	                                        "nhm::L1I:MISSES:u",
	                                        "cpu/l1i.misses/u",
	                                        "r0280",
	                                        "r280:u",
	                                        "0x410280",
	                                        "cpu/event=0x80,umask=0x2/",
	                                        "PAPI_L1_ICM",
	                                        "L1-icache-load-misses",
	                                        "l1i-miss:u",
	                                        "PERF_COUNT_HW_CACHE_L1I:READ:MISS"};
	json_t *sample = four_events();

	(void)state;
	json_object_set_new(plot_sample_add_event(sample, "nhm::L1I:MISSES", LOAD_MISS_CLAIM, 1),
	                    "code", json_string("0x280"));
	open_page(sample);
	browser_ask("all('input')[0].focus()");
	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
		browser_type(spellings[i]);
		assert_page("names()", "nhm::L1I:MISSES");
		browser_ask(BACK);
	}
}

static void the_filter_goes_by_what_an_event_counts(void **state)
{
	json_t *sample = four_events();

	(void)state;
	json_object_set_new(plot_sample_add_event(sample, "OFFCORE", "{\"l2_load_miss\": 1}", 0),
	                    "readings", json_array());
	plot_sample_add_event(sample, "LLC-load-misses", "{\"llc_load_miss\": 1}", 0);
	open_page(sample);
	browser_ask("all('input')[0].focus()");
	for (const char *const *text = (const char *[]){"l2_load_miss", "L2 misses", NULL}; *text;
	     text++) {
		browser_type(*text);
		assert_page("names()", "OFFCORE");
		browser_ask(BACK);
	}
	browser_ask("all('#counts')[0].focus()");
	browser_type("l1d_load");
	assert_page("names()", "fourfold,e10,e9,absent");
	browser_ask("all('input')[0].focus()");
	browser_type("e1");
	assert_page("all('[role=status]')[0].textContent",
	            "1 of 6, matching “e1”, counting l1d_load_miss");
	assert_page("(button('Clear').click(), [names().length, all('input')[0].value, "
	            "button('Clear').disabled])",
	            "6,,true");
}

static void a_generic_name_finds_no_event_with_another_filter(void **state)
{
	json_t *sample = four_events();

	(void)state;
	json_object_update_new(
		plot_sample_add_event(sample, "nhm::OFFCORE_RESPONSE_0:OTHER", LOAD_MISS_CLAIM, 1),
		json_pack("{ss ss}", "code", "0x1b7", "config1", "0xff80"));
	open_page(sample);
	browser_ask("all('input')[0].focus()");
	browser_type("LLC-loads");
	assert_page("names()", "");
}

/* Whether that event comes to lie at the top of the window, and clear of the heading. */
static void assert_lands_on(const char *name)
{
	g_autofree char *lands =
		g_strdup_printf("(async () => { for (let i = 0; i < 2000 && document.activeElement "
	                        "!== button('%s'); i++) "
	                        "await new Promise(go => setTimeout(go, 10)); const box = "
	                        "button('%s').getBoundingClientRect(); "
	                        "return box.top < 100 && box.top >= all('#events > thead "
	                        "th')[0].getBoundingClientRect().bottom; })()",
	                        name, name);

	assert_page(lands, "true");
}

static void a_link_lands_on_its_event(void **state)
{
	(void)state;
	open_page(four_events());
	browser_ask("(button('fourfold').click(), button('e9').click(), plots())");
	reload();
	assert_page(OPEN, "fourfold,e9");
	assert_lands_on("e9");
	browser_ask("location.hash = button('e10').nextElementSibling.hash");
	assert_lands_on("e10");
	assert_page(OPEN, "e10");
}

static void the_worst_event_is_pictured_first_and_no_fact_is_raw(void **state)
{
	json_t *sample = four_events(),
	       *noisy = plot_sample_add_event(sample, "noisy", LOAD_MISS_CLAIM, 1);

	(void)state;
	for_each_item (reading, json_object_get(noisy, "readings"))
		json_array_append_new(json_object_get(reading, "counts"),
		                      json_integer(reading_at % 2 * 99999));
	plot_sample_add_event(sample, "dead", LOAD_MISS_CLAIM, 0);
	json_object_set_new(sample, "interrupted", json_true());
	json_object_update_new(json_object_get(sample, "machine"),
	                       json_pack("{sn sb s{ss sn}}", "hypervisor", "smt", 1, "libraries",
	                                 "hwloc", "2.9", "other"));
	open_page(sample);
	assert_page("all('img')[0].alt", "Observed over expected, the worst first");
	assert_page("all('img')[0].decode().then(() => all('img')[0].naturalWidth <= 720 && "
	            "all('img')[0].y < all('#events')[0].offsetTop)",
	            "true");
	browser_ask("(['dead', 'noisy'].forEach(name => button(name).click()), plots().then(() => "
	            "all('details').forEach(d => d.open = true)))");

	const char *text = browser_ask("document.body.innerText");

	assert_contains(text, "was interrupted");
	assert_contains(text, "libraries\nhwloc 2.9\n");
	assert_contains(text, "It reads zero where it must count.");
	assert_contains(text, "Expected\tAllowed\tObserved\tRatio");
	assert_page("/null|undefined|NaN|Infinity|[{}]/.test(document.body.innerText)", "false");
}

static void a_run_says_when_and_how_and_can_be_copied(void **state)
{
	(void)state;
	assert_status(shell("calibrate -e rusage::faults --kernel fault,filler --out 'a b' && mv "
	                    "a\\ b/plots/*/index.html run.html"),
	              0);
	browser_open("run.html");
	add_words();
	assert_page("/date\\s+20\\d\\d-\\d\\d-\\d\\dT/.test(document.body.innerText)", "true");
	assert_contains(browser_ask("all('#summary')[0].innerText"), "1 as-documented");
	browser_ask("(addEventListener('copy', e => window.copied = "
	            "e.clipboardData.getData('text/plain')), all('.copy')[0].focus())");
	browser_type("\r");
	assert_page("copied", "calibrate -e rusage::faults --kernel fault,filler --out 'a b'");
	browser_ask("plots().then(() => button('Copy this finding').focus())");
	browser_type("\r");
	assert_contains(browser_ask("copied"),
	                "faults  as-documented  Counts each page fault.\n    fault");
	assert_contains(browser_ask("all('.opened')[0].innerText"), "must count\neach page fault");
}

static void it_fits_a_phone_and_keeps_its_headings(void **state)
{
	(void)state;
	open_page(four_events());
	browser_ask("(button('fourfold').click(), plots().then(() => all('details').forEach(d => "
	            "d.open = true)))");
	/* Half way down a table of points, its headings are on top, and not the events'. */
	browser_do(
		"Emulation.setDeviceMetricsOverride",
		"{\"width\": 1000, \"height\": 300, \"deviceScaleFactor\": 1, \"mobile\": false}");
	assert_page("(all('.points').at(-1).rows[9].scrollIntoView(), "
	            "document.elementFromPoint(100, 10).textContent)",
	            "Point");
	browser_do(
		"Emulation.setDeviceMetricsOverride",
		"{\"width\": 390, \"height\": 800, \"deviceScaleFactor\": 1, \"mobile\": false}");
	assert_page("document.documentElement.scrollWidth <= document.documentElement.clientWidth",
	            "true");
	browser_do("Emulation.clearDeviceMetricsOverride", "{}");
}

static void print_pages(const char *name)
{
	scratch_write("pdf.txt", json_text(browser_do("Page.printToPDF", "{}"), "data"));
	assert_status(shell("base64 -d pdf.txt >%s.pdf && pdftoppm -r 40 %s.pdf >%s.ppm", name,
	                    name, name),
	              0);
}

/* A heading that sticks to the window's top would be printed over the rows that were there. */
static void it_prints_the_same_after_scrolling(void **state)
{
	(void)state;
	if (shell("command -v pdftoppm")->status)
		skip();
	open_page(four_events());
	browser_ask("(button('fourfold').click(), plots().then(() => all('.opened "
	            "details').forEach(d => d.open = true)))");
	print_pages("top");
	assert_page("(all('.points').at(-1).rows[9].scrollIntoView(), scrollY > 500)", "true");
	print_pages("scrolled");
	assert_status(shell("cmp top.ppm scrolled.ppm"), 0);

	const char *text = shell("pdftotext -layout scrolled.pdf - | tr -s ' '")->out;

	assert_contains(text, "16,384 4.00× outside");
	assert_contains(text, "observed against expected");
	assert_null(strstr(text, "Copy"));
}

static void the_simulators_passes_come_after_what_was_not_measured(void **state)
{
	json_t *sample = four_events();

	(void)state;
	json_object_set_new(json_array_get(json_object_get(sample, "events"), 3), "source",
	                    json_string("sim"));
	open_page(sample);
	assert_page("names()", "fourfold,e10,absent,e9");
	assert_contains(browser_ask("document.body.innerText"), "Should count each L1D load miss.");
}

static void an_event_opens_from_the_keyboard(void **state)
{
	(void)state;
	open_page(four_events());
	browser_ask("button('fourfold').focus()");
	browser_type("\r");
	assert_page("plots()",
	            "fourfold: observed against expected,fourfold: count against footprint");
	assert_page("button('fourfold').getAttribute('aria-expanded')", "true");

	const char *text = browser_ask("all('.opened')[0].innerText");

	assert_contains(text, "Evidence");
	assert_contains(text, "\t16,384\t4.00×\toutside");
	browser_type("\r");
	assert_page("all('tbody img').filter(image => image.offsetParent).length", "0");
}

static void a_stand_in_is_one_click_away(void **state)
{
	(void)state;
	open_page(four_events());
	browser_ask("all('input')[0].focus()");
	browser_type("absent");
	assert_contains(browser_ask("(all('a.event')[0].click(), plots())"), "e9: observed");
	assert_contains(browser_ask("all('.opened')[0].innerText"), "stands in for absent");
}

static void names_stay_text(void **state)
{
	json_t *sample = plot_sample_new(), *point;
	size_t i;

	(void)state;
	json_object_set_new(sample, "arch", json_string(AWKWARD_NAME));
	json_object_set_new(json_object_get(sample, "machine"), AWKWARD_NAME,
	                    json_string(AWKWARD_NAME));
	json_array_foreach (json_object_get(sample, "points"), i, point)
		json_object_set_new(json_object_get(point, "params"), "note",
		                    json_string(AWKWARD_NAME));
	plot_sample_add_event(sample, AWKWARD_NAME, LOAD_MISS_CLAIM, 4);
	open_page(sample);
	assert_page("plots().then(found => found[0])", AWKWARD_NAME ": observed against expected");
	assert_page("names()", AWKWARD_NAME);
	assert_page("document.title", "calibrate: " AWKWARD_NAME);
	assert_contains(browser_ask("all('.points td')[0].textContent"), AWKWARD_NAME);
	assert_page("all('#x').length", "0");
}

static void only_an_opened_event_is_drawn(void **state)
{
	json_t *sample = plot_sample_new();

	(void)state;
	for (int i = 0; i < 500; i++) {
		g_autofree char *name = g_strdup_printf("e%d", i);

		plot_sample_add_event(sample, name, LOAD_MISS_CLAIM, 1);
	}
	open_page(sample);
	assert_page("[names().length, all('tbody img, svg').length]", "500,0");
	assert_contains(browser_ask("(button('e499').click(), plots())"), "e499: count against");
	assert_page("all('tbody img, svg').length", "2");
	assert_page("performance.getEntriesByType('resource').filter(r => "
	            "!/^(blob|data):/.test(r.name))",
	            "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_table_filters),
		cmocka_unit_test(the_table_sorts),
		cmocka_unit_test(sorting_keeps_the_focus),
		cmocka_unit_test(choices_survive_reload_and_back),
		cmocka_unit_test(the_filter_takes_every_spelling),
		cmocka_unit_test(the_filter_goes_by_what_an_event_counts),
		cmocka_unit_test(a_generic_name_finds_no_event_with_another_filter),
		cmocka_unit_test(a_link_lands_on_its_event),
		cmocka_unit_test(the_worst_event_is_pictured_first_and_no_fact_is_raw),
		cmocka_unit_test(a_run_says_when_and_how_and_can_be_copied),
		cmocka_unit_test(it_fits_a_phone_and_keeps_its_headings),
		cmocka_unit_test(it_prints_the_same_after_scrolling),
		cmocka_unit_test(the_simulators_passes_come_after_what_was_not_measured),
		cmocka_unit_test(an_event_opens_from_the_keyboard),
		cmocka_unit_test(a_stand_in_is_one_click_away),
		cmocka_unit_test(names_stay_text),
		cmocka_unit_test(only_an_opened_event_is_drawn),
	};

	return cmocka_run_group_tests(tests, NULL, browser_close);
}
