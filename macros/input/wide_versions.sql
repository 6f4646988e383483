{# A row per version and attribute. A version that is deleted, or that ends with no successor, clears them all. #}
{% macro unpivot_versions(source, rows, plan) %}
    with versions as (
        select
            *,
            lead(opens_as_written) over (partition by customer_id order by valid_from, available_at, valid_to) as next_opens
        from ({{ rows }}) as typed
        -- dbt gives a restored row its old time again, and closes the record of its deletion with that.
        where not coalesce(is_deleted in ('true', '1') and closes_as_written < opens_as_written, false)
    ),

    edges as (
        select false as is_end
        union all
        select true as is_end
    ),

    attributes as (
        {%- for name in source.fields %}
        select {{ landmark.literal(name) }} as attribute_name{{ ' union all' if not loop.last }}
        {%- endfor %}
    )

    select
        versions.source_no,
        versions.customer_id,
        attributes.attribute_name as attribute,
        case
            when edges.is_end or versions.is_deleted in ('true', '1') then null
            {%- for name in source.fields %}
            when attributes.attribute_name = {{ landmark.literal(name) }} then versions.{{ landmark.quote_name(name) }}
            {%- endfor %}
        end as value,
        case when edges.is_end then versions.valid_to else versions.valid_from end as valid_from,
        case when edges.is_end then greatest(versions.closed_by, versions.available_at) else versions.available_at end as available_at,
        versions.is_date_only and not edges.is_end as is_date_only,
        versions.is_known_at_day_end and not edges.is_end as is_known_at_day_end,
        versions.is_availability_assumed,
        {{ 'versions.readings,' if plan.shows_readings }}
        versions.exclusion_reason,
        versions.exclusion_rule,
        versions.source_row
    from versions
    inner join edges
        on not edges.is_end or (
            versions.exclusion_reason is null
            and versions.closes_as_written < coalesce(versions.next_opens, {{ landmark.end_of_time() }})
        )
    cross join attributes
{% endmacro %}
