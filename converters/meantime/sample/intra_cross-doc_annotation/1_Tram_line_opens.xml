<?xml version="1.0" ?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<Document doc_id="1" doc_name="1_sample" lang="en">
<token number="0" sentence="0" t_id="1">Alderwick</token>
<token number="1" sentence="0" t_id="2">opens</token>
<token number="2" sentence="0" t_id="3">its</token>
<token number="3" sentence="0" t_id="4">tram</token>
<token number="4" sentence="0" t_id="5">line</token>
<token number="0" sentence="1" t_id="6">The</token>
<token number="1" sentence="1" t_id="7">mayor</token>
<token number="2" sentence="1" t_id="8">called</token>
<token number="3" sentence="1" t_id="9">the</token>
<token number="4" sentence="1" t_id="10">parade</token>
<token number="5" sentence="1" t_id="11">off</token>
<token number="6" sentence="1" t_id="12">.</token>
<token number="0" sentence="2" t_id="13">Fares</token>
<token number="1" sentence="2" t_id="14">will</token>
<token number="2" sentence="2" t_id="15">fall</token>
<token number="3" sentence="2" t_id="16">if</token>
<token number="4" sentence="2" t_id="17">riders</token>
<token number="5" sentence="2" t_id="18">come</token>
<token number="6" sentence="2" t_id="19">.</token>
<token number="0" sentence="3" t_id="20">The</token>
<token number="1" sentence="3" t_id="21">depot</token>
<token number="2" sentence="3" t_id="22">was</token>
<token number="3" sentence="3" t_id="23">not</token>
<token number="4" sentence="3" t_id="24">finished</token>
<token number="5" sentence="3" t_id="25">,</token>
<token number="6" sentence="3" t_id="26">a</token>
<token number="7" sentence="3" t_id="27">report</token>
<token number="8" sentence="3" t_id="28">noted</token>
<token number="9" sentence="3" t_id="29">.</token>
<token number="0" sentence="4" t_id="30">Workers</token>
<token number="1" sentence="4" t_id="31">set</token>
<token number="0" sentence="5" t_id="32">up</token>
<token number="1" sentence="5" t_id="33">a</token>
<token number="2" sentence="5" t_id="34">canteen</token>
<token number="3" sentence="5" t_id="35">.</token>
<token number="0" sentence="6" t_id="36">The</token>
<token number="1" sentence="6" t_id="37">first</token>
<token number="2" sentence="6" t_id="38">tram</token>
<token number="3" sentence="6" t_id="39">left</token>
<token number="4" sentence="6" t_id="40">at</token>
<token number="5" sentence="6" t_id="41">noon</token>
<token number="6" sentence="6" t_id="42">.</token>
<Markables>
<EVENT_MENTION m_id="1" polarity="POS" certainty="CERTAIN" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="2"/></EVENT_MENTION>
<EVENT_MENTION m_id="2" polarity="POS" certainty="CERTAIN" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="8"/><token_anchor t_id="11"/></EVENT_MENTION>
<EVENT_MENTION m_id="3" polarity="POS" certainty="CERTAIN" time="FUTURE" special_cases="NONE"><token_anchor t_id="15"/></EVENT_MENTION>
<EVENT_MENTION m_id="4" polarity="UNDERSPECIFIED" certainty="UNDERSPECIFIED" time="FUTURE" special_cases="NONE"><token_anchor t_id="18"/></EVENT_MENTION>
<EVENT_MENTION m_id="5" polarity="NEG" certainty="CERTAIN" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="24"/></EVENT_MENTION>
<EVENT_MENTION m_id="6" special_cases="NONE"><token_anchor t_id="27"/></EVENT_MENTION>
<EVENT_MENTION m_id="7" polarity="POS" certainty="" time="" special_cases="NONE"><token_anchor t_id="28"/></EVENT_MENTION>
<EVENT_MENTION m_id="8" polarity="POS" certainty="CERTAIN" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="31"/><token_anchor t_id="32"/></EVENT_MENTION>
<EVENT_MENTION m_id="9" polarity="POS" certainty="CERTAIN" time="NON_FUTURE" special_cases="NONE"><token_anchor t_id="39"/></EVENT_MENTION>
<EVENT m_id="90" class="OTHER"/>
</Markables>
<Relations>
<REFERS_TO r_id="1"><source m_id="1"/><target m_id="90"/></REFERS_TO>
</Relations>
</Document>
