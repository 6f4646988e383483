{# The header is the first line that holds two names we look for. Failing that, it is the first of the widest lines. #}
{% macro find_header(lines, known_names, csv) %}
    {% set candidates = [] %}
    {% for line in lines %}
        {% if line | trim and csv.get('skip', loop.index0) == loop.index0 %}
            {% set delimiters = {} %}
            {% for delimiter in [',', ';', '\t', '|'] if delimiter in line %}
                {% do delimiters.setdefault(landmark.split_cells(line, delimiter) | length, delimiter) %}
            {% endfor %}
            {% set delimiter = csv.delim or (delimiters[delimiters | max] if delimiters else ' ') %}
            {% set cells = line.split() if delimiter == ' ' else landmark.split_cells(line, delimiter) %}
            {% set candidate = {'line_number': loop.index0, 'delimiter': delimiter, 'cells': cells} %}
            {% if csv.names or landmark.name_keys(cells) | select('in', known_names) | list | length >= 2 %}
                {{ return(candidate) }}
            {% endif %}
            {% do candidates.append(dict(candidate, width=0 if delimiter == ' ' else cells | length)) %}
        {% endif %}
    {% endfor %}
    {{ return(candidates | max(attribute='width') if candidates else none) }}
{% endmacro %}


{# Splits at each delimiter that stands outside quotes. #}
{% macro split_cells(line, delimiter) %}
    {{ return(modules.re.split(modules.re.escape(delimiter) ~ '(?=(?:[^"]*"[^"]*")*[^"]*$)', line)) }}
{% endmacro %}


{# Repeated names become value_, value__ and so on: they still match `value`, so using one takes a choice. #}
{% macro header_names(cells) %}
    {% set texts = cells | map('trim') | map('trim', '"') | map('replace', '""', '"') | list %}
    {% set folded = texts | map('lower') | list %}
    {% set names = [] %}
    {% for text in texts %}
        {% set repeat = folded[:loop.index].count(text | lower) if folded.count(text | lower) > 1 else 0 %}
        {% do names.append(text ~ '_' * repeat if text else 'column' ~ loop.index) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
