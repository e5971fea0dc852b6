<?xml version="1.0" ?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<Document doc_id="2" doc_name="2_sample" lang="en">
<token number="0" sentence="0" t_id="1">Glassworks</token>
<token number="1" sentence="0" t_id="2">cuts</token>
<token number="2" sentence="0" t_id="3">output</token>
<token number="3" sentence="0" t_id="4">,</token>
<token number="4" sentence="0" t_id="5">by</token>
<token number="5" sentence="0" t_id="6">5</token>
<token number="6" sentence="0" t_id="7">%</token>
<token number="0" sentence="1" t_id="8">Sand</token>
<token number="1" sentence="1" t_id="9">probably</token>
<token number="2" sentence="1" t_id="10">ran</token>
<token number="3" sentence="1" t_id="11">short</token>
<token number="4" sentence="1" t_id="12">.</token>
<token number="0" sentence="2" t_id="13">Owners</token>
<token number="1" sentence="2" t_id="14">may</token>
<token number="2" sentence="2" t_id="15">not</token>
<token number="3" sentence="2" t_id="16">have</token>
<token number="4" sentence="2" t_id="17">known</token>
<token number="5" sentence="2" t_id="18">.</token>
<Markables>
<EVENT_MENTION m_id="1" polarity="POS" certainty="CERTAIN" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="2"/></EVENT_MENTION>
<EVENT_MENTION m_id="2" polarity="POS" certainty="PROBABLE" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="10"/></EVENT_MENTION>
<EVENT_MENTION m_id="3" polarity="NEG" certainty="POSSIBLE" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="17"/></EVENT_MENTION>
<EVENT m_id="90" class="OTHER"/>
</Markables>
<Relations>
<REFERS_TO r_id="1"><source m_id="1"/><target m_id="90"/></REFERS_TO>
</Relations>
</Document>
