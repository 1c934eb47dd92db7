"""Small programs around the code that a test is about."""


def sycl(before="", body="", captures="=", types="", parameters="", after=""):
    return f"""#include <sycl/sycl.hpp>
{types}
void run(sycl::queue &q, float *out{parameters}) {{
  {before}
  q.parallel_for(sycl::range<1>(4), [{captures}](sycl::id<1> i) {{ {body} }});{after}
}}
"""


def in_c_string(*lines):
    literal = "\n".join(f'  "{line}\\n"' for line in lines)
    return f"const char *source =\n{literal};\n"
