<?xml version="1.0" ?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<Document doc_id="3" doc_name="3_sample" lang="en">
<token number="0" sentence="0" t_id="1">Storm</token>
<token number="1" sentence="0" t_id="2">closes</token>
<token number="2" sentence="0" t_id="3">the</token>
<token number="3" sentence="0" t_id="4">pier</token>
<token number="0" sentence="1" t_id="5">It</token>
<token number="1" sentence="1" t_id="6">will</token>
<token number="2" sentence="1" t_id="7">not</token>
<token number="3" sentence="1" t_id="8">reopen</token>
<token number="4" sentence="1" t_id="9">before</token>
<token number="5" sentence="1" t_id="10">spring</token>
<token number="6" sentence="1" t_id="11">,</token>
<token number="7" sentence="1" t_id="12">and</token>
<token number="8" sentence="1" t_id="13">repairs</token>
<token number="9" sentence="1" t_id="14">are</token>
<token number="10" sentence="1" t_id="15">dear</token>
<token number="11" sentence="1" t_id="16">.</token>
<Markables>
<EVENT_MENTION m_id="1" polarity="POS" certainty="CERTAIN" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="2"/></EVENT_MENTION>
<EVENT_MENTION m_id="2" polarity="NEG" certainty="CERTAIN" time="FUTURE" special_cases="NONE"><token_anchor t_id="8"/></EVENT_MENTION>
<EVENT_MENTION m_id="3" polarity="" certainty="" time="" special_cases="NONE"><token_anchor t_id="13"/></EVENT_MENTION>
<EVENT m_id="90" class="OTHER"/>
</Markables>
<Relations>
<REFERS_TO r_id="1"><source m_id="1"/><target m_id="90"/></REFERS_TO>
</Relations>
</Document>
